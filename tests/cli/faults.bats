#!/usr/bin/env bats
load helpers

# Nothing but the named files is in the folder.
only() {
    [ "$(find . -type f -printf '%P\n' | sort | xargs)" = "$*" ]
}

# wait_until COMMAND...: fails if the command has not succeeded within 30 seconds.
wait_until() {
    local deadline=$((SECONDS + 30))
    until "$@" >/dev/null; do
        if ((SECONDS >= deadline)); then
            echo "gave up waiting until: $*"
            return 1
        fi
        sleep 0.02
    done
}

has_ended() {
    ! kill -0 "$1" 2>/dev/null
}

has_temporary_file() {
    compgen -G 'out/.tracepeak-*'
}

# start ARGUMENT...: runs tracepeak in the background, where a shell would have it ignore SIGINT.
# bats would wait for whoever holds descriptor 3.
start() {
    env --default-signal=INT tracepeak "$@" 3>&- &
    started=$!
}

# ends_with STATUS: the program that was started must end with that status.
ends_with() {
    local ending=0
    wait_until has_ended "$started"
    wait "$started" || ending=$?
    started=
    [ "$ending" = "$1" ]
}

# stop_with SIGNAL: it must end by that signal.
stop_with() {
    kill "-$1" "$started"
    ends_with $((128 + $(kill -l "$1")))
}

teardown() {
    if [ -n "${started:-}" ]; then
        # A stalled child would outlive it.
        # shellcheck disable=SC2046 # a word for each child
        kill -KILL "$started" $(pgrep -P "$started")
    fi
}

# endless FILE: a small file that unpacks to 60 GB of spans, which take far longer to read than a test waits.
endless() {
    local doubling
    yes "$(span cpu_op a 1 1)" | head -n 200000 | zstd -q >"$1"
    for ((doubling = 0; doubling < 12; doubling++)); do
        cat "$1" "$1" >"$1.twice"
        mv "$1.twice" "$1"
    done
}

@test "an older picture stays whole whatever fails" {
    peak t.json 1
    echo '{"traceEvents": []}' >none.json
    echo old >t.png
    refuses "profile_memory" none.json -o t.png
    tp 2 t.json t.json t.json --split run --size 6x3 -o t.png
    says "too low"
    in_shell 2 'ulimit -f 4; tracepeak t.json -o t.png'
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
        in_shell 2 "tracepeak $command t.json >/dev/full"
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
    in_shell 2 'ulimit -f 4; TMPDIR=. tracepeak summary t.json'
    shows "set TMPDIR"
    only t.json
}

@test "a missing TMPDIR is named where only the log of blocks needs it" {
    many 120000 >t.json
    TMPDIR=$PWD/absent tp 0 summary t.json
    TMPDIR=$PWD/absent refuses "set TMPDIR" explain t.json
    TMPDIR=$PWD/absent refuses "set TMPDIR" t.json -o t.html
    only t.json
}

@test "a closed pipe ends the program quietly" {
    many 50000 >t.json
    run -0 --separate-stderr limited bash -c 'tracepeak export t.json | head -n 1'
    # If SIGPIPE is ignored where the tests run, the write fails instead.
    if [ -n "$stderr" ]; then
        says "Broken pipe"
    fi
    shows device,time_ns
}

@test "a signal leaves no temporary file while the program waits for its input" {
    mkdir out
    mkfifo a.json
    echo old >out/a.png
    for signal in INT TERM; do
        start a.json --output-dir out
        wait_until has_temporary_file
        stop_with $signal
        only out/a.png
    done
    [ "$(cat out/a.png)" = old ]
}

@test "a signal leaves no temporary file while a batch is read" {
    mkdir in out
    endless in/a.json.zst
    ln in/a.json.zst in/b.json.zst
    echo old >out/a.png
    for signal in INT TERM; do
        start in --output-dir out
        wait_until has_temporary_file
        stop_with $signal
        only in/a.json.zst in/b.json.zst out/a.png
    done
    [ "$(cat out/a.png)" = old ]
}

@test "a signal leaves only whole pictures and no process while a batch is drawn" {
    peak t.json 1
    mkdir in out
    for number in {1..200}; do
        ln t.json "in/e$number.json"
    done
    tp 0 e1 in --title same -o whole.png
    start "$PWD/in" --title same --output-dir out -j 2 -q
    wait_until compgen -G 'out/*.png'
    stop_with TERM
    run -1 pgrep -f "^tracepeak $PWD/in"
    run ! has_temporary_file
    for picture in out/*.png; do
        cmp "$picture" whole.png
    done
}

# stall_children: each child that draws waits for ever to read its fonts, until fonts.conf is removed.
stall_children() {
    mkfifo fonts.conf
    export FONTCONFIG_FILE=$PWD/fonts.conf
}

# find_child: waits for the first child of the program that was started, and sets `child` to it.
find_child() {
    wait_until pgrep -P "$started"
    child=$(pgrep -P "$started")
}

@test "a child that is killed costs a batch only its own picture" {
    peak in/a.json 1
    peak in/b.json 2
    mkdir out
    echo old >out/a.png
    stall_children
    start in --output-dir out -j 1 --format json >result 2>messages
    find_child
    # Stopped, it cannot go on to draw when the way is cleared for the next child.
    kill -STOP "$child"
    rm fonts.conf
    kill -KILL "$child"
    ends_with 2
    [[ $(tail -n 1 messages) == *"error: the worker for out/a.png failed (Killed"*"or -j 1" ]]
    [ "$(jq -c '[.devices[].peak_bytes]' result)" = '[1,2]' ]
    [ "$(cat out/a.png)" = old ]
    has_curve out/b.png "$BLUE"
    only in/a.json in/b.json messages out/a.png out/b.png result
}

@test "a signal ends a batch whose children ignore SIGTERM" {
    peak in/a.json 1
    peak in/b.json 2
    stall_children
    trap '' TERM
    start in --output-dir out -j 1
    trap - TERM
    find_child
    stop_with INT
    has_ended "$child"
    only in/a.json in/b.json
}

@test "a picture that is refused or cannot be written costs a batch no other" {
    for name in a folder full z; do
        peak "in/$name.json" 1
    done
    for device in 0 1 2 3; do
        ID=$device memory 1 1 1
    done | trace in/low.json
    mkdir -p out/folder.png
    ln -s /dev/full out/full.png
    echo old >out/low.png
    for jobs in 1 3; do
        tp 2 in --split device --size 6x3 --output-dir out -j $jobs --format json
        says "cannot write out/folder.png"
        says "cannot write out/full.png: No space left"
        says "too low for its axes and legends; give a higher --size"
        # An experiment whose picture cannot be opened is not read.
        gives '[.devices[].experiment] | unique' '["a","full","low","z"]'
        [ "$(cat out/low.png)" = old ]
        has_curve out/a.png "$BLUE"
        has_curve out/z.png "$BLUE"
        rm out/a.png out/z.png
        run ! has_temporary_file
    done
}

@test "a batch on many threads stays within the limit on open files" {
    for number in {1..20}; do
        peak "in/e$number.json" 1
    done
    in_shell 0 'ulimit -n 24; tracepeak in --output-dir out -j 64 --dpi 20'
    pictures=(out/*.png)
    [ "${#pictures[@]}" = 20 ]
}

@test "a file that shrinks while it is read is an error" {
    many 200000 >t.json
    # The export waits at the pipe in the midst of its second reading, while the file is cut.
    in_shell 2 'set -o pipefail; tracepeak export t.json --from 0 --format json -j 1 | { head -c 1; : >t.json; cat; } >/dev/null'
    shows "shrank"
}

@test "running out of memory is a message, and the limits fit in 1 GiB" {
    skip_under_sanitizers
    {
        printf '[{"ph":"X","name":"'
        head -c $((40 * MIB)) /dev/zero | tr '\0' a
    } >t.json
    in_shell 2 'ulimit -v 1048576; tracepeak t.json -j 2 -o t.png'
    shows "16 MiB"
    in_shell 2 'ulimit -d 20000; tracepeak export t.json -j 1 -o t.csv'
    shows "out of memory"
    only t.json
}

@test "at any limit on memory, a plot is whole or ends with a message" {
    skip_under_sanitizers
    tp 0 synthetic-gpu "$SYNTHETIC/fp32" -o ../whole.png
    has_curve ../whole.png "$BLUE"
    statuses=()
    for kibibytes in {4000..100000..6000} 200000; do
        run limited bash -c "ulimit -d $kibibytes; tracepeak synthetic-gpu '$SYNTHETIC/fp32' -j 2 -o t.png"
        statuses+=("$status")
        if [ "$status" = 0 ]; then
            cmp t.png ../whole.png
            rm t.png
        else
            [ "$status" = 2 ]
            shows "out of memory"
        fi
        only
    done
    # The limits reach from too little to enough.
    [ "${statuses[0]}" = 2 ]
    [ "${statuses[-1]}" = 0 ]
}

@test "progress shows on a terminal only, and colour not with NO_COLOR" {
    peak t.json 1
    on_terminal() {
        run -0 limited python3 -c 'import pty, sys; pty.spawn(["bash", "-c", sys.argv[1]])' "$1" </dev/null
    }
    export TERM=xterm
    on_terminal '(sleep 1; cat t.json) | tracepeak summary -'
    shows $'\rread 0 B'
    shows $'\e[1m'
    shows cuda:0
    on_terminal '(sleep 1; cat t.json) | NO_COLOR=1 tracepeak summary - -q'
    shows cuda:0
    [[ $output != *$'\e'* ]]
    in_shell 0 '(sleep 1; cat t.json) | tracepeak summary -'
    shows cuda:0
    [[ $output != *[$'\r\e']* ]]
}
