# compinit is too slow to run for clikae's sake. Without it, zsh's older completion system is used.
_clikae_compctl() {
  local -a typed
  local position
  read -cA typed
  read -cn position
  reply=(${(f)"$(clikae completion --words "${(@)typed[2,position-1]}" "$1" 2>/dev/null)"})
  reply=(${reply%%$'\t'*})
}
_clikae_register() {
  precmd_functions=(${precmd_functions:#_clikae_register})
  if (( $+functions[compdef] )); then compdef _clikae clikae; fi
}
if (( $+functions[compdef] )); then
  compdef _clikae clikae
else
  compctl -K _clikae_compctl + -f clikae
  precmd_functions+=(_clikae_register) # the start-up file may run compinit further down
fi
