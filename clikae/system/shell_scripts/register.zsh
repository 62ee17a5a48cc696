if [[ $funcstack[1] == _clikae ]]; then
  _clikae
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
  compdef _clikae clikae
fi
