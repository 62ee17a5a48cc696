#compdef clikae
_clikae() {
  local -a typed=("${(@)words[2,CURRENT-1]}" "$PREFIX")
  local -a offers=(${(f)"$(clikae completion --words "${typed[@]}" 2>/dev/null)"})
  offers=("${(@)offers/$'\t'/:}")
  (( $#offers )) && _describe -V clikae offers || _files
}
