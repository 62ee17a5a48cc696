# clikae deletes the marker just before it starts the engine. If the marker is still there afterwards,
# clikae failed first. The name has no leading "_", since claude's own shell drops such functions.
function clikae_run {
  local clikae_engine=$1 clikae_code=0 clikae_trouble=gone clikae_marker
  shift
  if command -v @CLIKAE@ >/dev/null 2>&1; then
    clikae_trouble=broken
    if [ -n "${ZSH_VERSION-}" ]; then # background jobs share zsh's $$ and $RANDOM
      zmodload -F zsh/system p:sysparams
      clikae_marker=@MARKERS@/${sysparams[pid]}.$RANDOM
    else
      clikae_marker=@MARKERS@/${BASHPID:-$$}.$RANDOM
    fi
    { [ -d @MARKERS@ ] || command mkdir -p @MARKERS@; true >|"$clikae_marker"; } 2>/dev/null || true
    # On a full disk there is no marker, so clikae is tried first.
    if [ -e "$clikae_marker" ] || command @CLIKAE@ version >/dev/null; then
      command @CLIKAE@ run --plain "$clikae_marker" "$clikae_engine" -- "$@" || clikae_code=$?
      [ -e "$clikae_marker" ] || return "$clikae_code"
      command rm -f "$clikae_marker" 2>/dev/null || true
      case $clikae_code in 129 | 130 | 131 | 14[3-9] | 150) return "$clikae_code" ;; esac # interrupted
    fi
  fi
  /bin/sh -c @FALLBACK@ sh "$clikae_engine" "$clikae_trouble" && command "$clikae_engine" "$@"
}

function clikae_define {
  if typeset -f "$1" >/dev/null 2>&1 && [[ $(typeset -f "$1") == *clikae_run* ]]; then
    return
  elif alias "$1" >/dev/null 2>&1 || typeset -f "$1" >/dev/null 2>&1; then
    printf @OWN_DEFINITION@'\n' "$1" >&2
  else
    eval "function $1 { clikae_run $1 \"\$@\"; }"
  fi
}
for clikae_name in @ENGINES@; do clikae_define "$clikae_name"; done
unset clikae_name
unset -f clikae_define
