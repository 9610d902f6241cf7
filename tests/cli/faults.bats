#!/usr/bin/env bats
load helpers

# Nothing but the named files is in the folder.
only() {
    [ "$(find . -type f -printf '%P\n' | sort | xargs)" = "$*" ]
}

@test "an older picture stays whole whatever fails" {
    peak t.json 1
    echo '{"traceEvents": []}' >none.json
    echo old >t.png
    refuses "profile_memory" none.json -o t.png
    tp 2 t.json t.json t.json --split run --size 6x3 -o t.png
    says "too low"
    run -2 bash -c 'ulimit -f 4; tracepeak t.json -o t.png'
    shows "cannot write t.png: File too large"
    [ "$(cat t.png)" = old ]
    only none.json t.json t.png
}

@test "an output that cannot be written is refused with its cause" {
    peak t.json 1
    refuses "make its folder first" t.json -o absent/t.png
    refuses "cannot make the folder" t.json --output-dir t.json/below
    refuses ".png, .svg or .pdf" t.json -o t.jpg
    ln -s /dev/full full.png
    tp 2 t.json -o full.png
    says "No space left"
    for command in summary export; do
        run -2 bash -c "tracepeak $command t.json >/dev/full"
        shows "cannot write standard output: No space left"
    done
}

@test "an output that is an input is refused" {
    peak t.json 1
    cp t.json before
    ln t.json link.png
    refuses "one of the inputs" export t.json -o ./t.json
    refuses "one of the inputs" t.json -o link.png
    refuses "one of the inputs" export t.json --output-dir .
    cmp t.json before
}

@test "a missing PLplot driver is named, without a prompt" {
    peak t.json 1
    mkdir drivers
    PLPLOT_DRV_DIR=$PWD/drivers tp 2 t.json -o t.png
    says plplot-driver-cairo
    only t.json
}

@test "a full or missing TMPDIR is named" {
    many 250000 >t.json
    TMPDIR=$PWD/absent refuses "set TMPDIR" summary t.json
    run -2 bash -c 'ulimit -f 4; TMPDIR=. tracepeak summary t.json'
    shows "set TMPDIR"
    only t.json
}

@test "a closed pipe ends the program quietly" {
    many 50000 >t.json
    run -0 --separate-stderr bash -c 'tracepeak export t.json | head -n 1'
    [ -z "$stderr" ] || says "Broken pipe"
    shows device,time_ns
}

@test "a signal leaves no temporary file, also in a batch" {
    mkdir in out
    mkfifo in/a.json in/b.json
    echo old >out/a.png
    for operands in in 'in/a.json'; do
        for signal in INT TERM; do
            env --default-signal=INT tracepeak $operands --output-dir out &
            until compgen -G 'out/.tracepeak-*' >/dev/null; do sleep 0.02; done
            kill -$signal $!
            ended=0
            wait $! || ended=$?
            [ "$(kill -l $ended)" = $signal ]
            only out/a.png
        done
    done
    [ "$(cat out/a.png)" = old ]
}

@test "a file that shrinks while it is read is an error" {
    many 200000 >t.json
    # The export waits at the pipe in the midst of its second reading, while the file is cut.
    run -2 bash -c 'set -o pipefail; tracepeak export t.json --from 0 --format json -j 1 | { head -c 1; : >t.json; cat; } >/dev/null'
    shows "shrank"
}

@test "running out of memory is a message, and the limits fit in 1 GiB" {
    skip_under_sanitizers
    { printf '[{"ph":"X","name":"'; head -c $((40 * MIB)) /dev/zero | tr '\0' a; } >t.json
    run -2 bash -c 'ulimit -v 1048576; tracepeak t.json -j 2 -o t.png'
    shows "16 MiB"
    run -2 bash -c 'ulimit -d 20000; tracepeak export t.json -j 1 -o t.csv'
    shows "out of memory"
    only t.json
}

@test "at any limit on memory, a plot is whole or ends with a message" {
    skip_under_sanitizers
    tracepeak synthetic-gpu "$SAMPLES/fp32" -o ../whole.png
    for kibibytes in {4000..100000..6000}; do
        run bash -c "ulimit -d $kibibytes; tracepeak synthetic-gpu '$SAMPLES/fp32' -o t.png"
        if [ "$status" = 0 ]; then
            cmp t.png ../whole.png
            rm t.png
        else
            [ "$status" = 2 ]
            shows "out of memory"
        fi
        only
    done
}

@test "progress shows on a terminal only, and colour not with NO_COLOR" {
    peak t.json 1
    on_terminal() { run -0 python3 -c 'import pty, sys; pty.spawn(["bash", "-c", sys.argv[1]])' "$1"; }
    export TERM=xterm
    on_terminal '(sleep 1; cat t.json) | tracepeak summary -'
    shows $'\rread 0 B'
    shows $'\e[1m'
    on_terminal '(sleep 1; cat t.json) | NO_COLOR=1 tracepeak summary - -q'
    [[ $output == *cuda:0* && $output != *$'\e'* ]]
}
