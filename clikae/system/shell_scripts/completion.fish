function __clikae_offers
    set -l before (commandline -opc)
    set -l current (commandline -ct)
    set -l offers (clikae completion --words $before[2..] "$current" 2>/dev/null)
    set -q offers[1]; and printf '%s\n' $offers; or __fish_complete_path "$current"
end
complete -c clikae -f -k -a '(__clikae_offers)'
