# Runs when clikae could not start engine $1, because it is $2: "gone" or "broken". It succeeds if
# the engine may start without clikae. Only the shell's own commands are used.
config=${CLIKAE_HOME:-$HOME/.clikae}/config.toml
has_bindings= may_be_bound= in_bindings=

may_cover_this_directory() {
  folder=$(pwd -P)
  until [ "$folder/" -ef "$1" ]; do
    # Where the other worktrees of a project are, only clikae can tell.
    if [ -f "$folder/.git" ] || [ -d "$folder/.git/worktrees" ]; then return 0; fi
    [ -n "$folder" ] || return 1
    folder=${folder%/*}
  done
}

# A line that is not plainly about some other directory may be about this one.
may_concern_this_launch() {
  case $line in *default*) return 0 ;; esac # the login that would start is kept for a directory
  case $line in
    \"*) bound=${line#?} && bound=${bound%%\"*} ;;
    \'*) bound=${line#?} && bound=${bound%%\'*} ;;
    *) bound= ;;
  esac
  case $line in *=*) ;; *) return 1 ;; esac # the rest of a list
  case $bound in
    *[\\*]* | *" ") return 0 ;;
    /*) may_cover_this_directory "$bound" ;;
    \~ | \~/*) may_cover_this_directory "$HOME${bound#?}" ;;
  esac
}

if [ -r "$config" ]; then
  while read -r line || [ -n "$line" ]; do
    case $line in
      \#*) ;;
      *\[*shared_bindings*) in_bindings= ;;
      *\[[Bb]inding* | *"[ "[Bb]inding*) has_bindings=yes in_bindings=yes ;;
      \[*) in_bindings= ;;
      [Bb]inding*) has_bindings=yes may_be_bound=yes ;;
      *) [ -n "$in_bindings" ] && may_concern_this_launch && may_be_bound=yes ;;
    esac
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
