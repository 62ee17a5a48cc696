# opencode's shell. It gives a command the user's own values of the variables that clikae set for
# opencode, so that other programs keep their data out of the tank. `store/outer_environment.py`
# saves those values.
clikae_shell=${CLIKAE_SHELL:-/bin/sh}
for clikae_name in XDG_DATA_HOME SHELL CLIKAE_SHELL OPENCODE_CONFIG OPENCODE_CONFIG_CONTENT \
  OPENCODE_DISABLE_PROJECT_CONFIG OPENCODE_PERMISSION OPENCODE_PRINT_LOGS \
  OPENCODE_SERVER_PASSWORD; do
  eval "clikae_saved=\${CLIKAE_OUTER_$clikae_name+yes} clikae_value=\${CLIKAE_OUTER_$clikae_name-}"
  if [ -n "$clikae_value" ]; then
    export "$clikae_name=$clikae_value"
  elif [ -n "$clikae_saved" ]; then
    unset "$clikae_name"
  fi
  unset "CLIKAE_OUTER_$clikae_name"
done
exec "$clikae_shell" "$@"
