# Runs when clikae could not start engine $1, because it is $2: "gone" or "broken". It succeeds if
# the engine may start without clikae. Only the shell's own commands are used.
config=${CLIKAE_HOME:-$HOME/.clikae}/config.toml
has_bindings= may_be_bound=

may_cover_this_directory() {
  folder=$(pwd -P)
  until [ "$folder/" -ef "$1" ]; do
    # Where the other worktrees of a project are, only clikae can tell.
    if [ -f "$folder/.git" ] || [ -d "$folder/.git/worktrees" ]; then return 0; fi
    [ -n "$folder" ] || return 1
    folder=${folder%/*}
  done
}

if [ -r "$config" ]; then
  while read -r line || [ -n "$line" ]; do
    case $line in \#*) continue ;; *[Bb]inding*) has_bindings=yes ;; esac
    [ -n "$has_bindings" ] || continue
    for quote in \" \'; do
      bound=${line#*"$quote"}
      bound=${bound%%"$quote"*}
      case $bound in
        [/~]*\\*) may_be_bound=yes ;;
        /*) may_cover_this_directory "$bound" && may_be_bound=yes ;;
        \~*) may_cover_this_directory "$HOME${bound#?}" && may_be_bound=yes ;;
      esac
    done
  done <"$config"
elif [ -e "$config" ]; then
  may_be_bound=yes
fi

if [ "$2" = broken ] && [ -n "$may_be_bound" ]; then
  echo "clikae is broken, and this directory may be bound to a tank (see the bindings in $config)." >&2
  if [ -t 0 ] && [ -t 2 ]; then
    printf "Start %s without its binding? [y/N] " "$1" >&2
    read -r answer
    case $answer in [yY] | [yY][eE][sS]) exit 0 ;; esac
  fi
  echo "$1 was not started. Mend clikae, or start it yourself with: env $1" >&2
  exit 1
fi
echo "clikae is $2, so $1 starts without it." >&2
[ -z "$has_bindings$may_be_bound" ] || echo "The bindings in $config are not applied." >&2
