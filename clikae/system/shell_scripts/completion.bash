_clikae() {
  local word rest
  COMPREPLY=()
  while IFS=$'\t' read -r word rest; do
    [[ $word ]] && COMPREPLY+=("$(printf %q "$word")")
  done <<<"$(clikae completion --words "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)"
}
complete -o default -F _clikae clikae
