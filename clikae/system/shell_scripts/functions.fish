# clikae deletes the marker just before it starts the engine. If the marker is still there afterwards,
# clikae failed first.
function clikae_run --argument-names clikae_engine
    set -l clikae_trouble gone
    if command -q @CLIKAE@
        set clikae_trouble broken
        set -l clikae_marker @MARKERS@/$fish_pid.(random)
        test -d @MARKERS@; or command mkdir -p @MARKERS@ 2>/dev/null
        test -w @MARKERS@; and true >$clikae_marker
        # On a full disk there is no marker, so clikae is tried first.
        if test -e $clikae_marker; or command @CLIKAE@ version >/dev/null
            command @CLIKAE@ run --plain $clikae_marker $clikae_engine -- $argv[2..]
            set -l clikae_code $status
            test -e $clikae_marker; or return $clikae_code
            command -q rm; and command rm -f $clikae_marker
            # It was interrupted. For a suspended job, fish gives 0.
            string match -qr '^(0|129|130|131|14[3-9]|150)$' $clikae_code; and return $clikae_code
        end
    end
    /bin/sh -c @FALLBACK@ sh $clikae_engine $clikae_trouble; and command $argv
end

for clikae_name in @ENGINES@
    if not functions -q $clikae_name
        eval "function $clikae_name; clikae_run $clikae_name \$argv; end"
    else if not functions $clikae_name | string match -q '*clikae_run*'
        printf @OWN_DEFINITION@'\n' $clikae_name >&2
    end
end
set -e clikae_name
