# What the tests of the command line share. Each test runs in an empty folder of its own.
# shellcheck disable=SC2154 # bats sets status, output and stderr
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export ROOT SAMPLES=$ROOT/traces SYNTHETIC=$ROOT/tests/synthetic PATH=$TRACEPEAK_BUILD:$PATH LC_ALL=C.UTF-8 MIB=1048576
export LSAN_OPTIONS=suppressions=$ROOT/tests/fixtures/library-leaks.supp:print_suppressions=0

# Colours of src/chart/palette.h: those of the first three runs or owners, and then of alarms, of memory from
# before the trace, of the band of many runs, and of the first marked span.
export BLUE=0072b2 ORANGE=d55e00 GREEN=009e73 RED=b3001b GREY=b8bec6 BAND=c5d9ea MARK=fdf3dc

# Seconds for each test: ample under the sanitizers on a busy machine.
export BATS_TEST_TIMEOUT=${BATS_TEST_TIMEOUT:-300}

# limited COMMAND...: kills the command and all that it started when the time is up.
# bats alone would go on waiting for a command whose output it captures.
limited() {
    timeout --signal=KILL "$BATS_TEST_TIMEOUT" "$@"
}

tracepeak() {
    limited tracepeak "$@"
}

setup() {
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

# memory MICROSECOND BYTES TOTAL [ADDRESS]; TYPE, ID, PID, TID, RESERVED and EVENT change the rest.
memory() {
    printf '{"ph":"i","name":"%s","pid":%s,"tid":%s,"ts":%s,"args":{"Device Type":%s,"Device Id":%s,' \
        "${EVENT:-[memory]}" "${PID:-1}" "${TID:-1}" "$1" "${TYPE:-1}" "${ID:-0}"
    printf '"Addr":%s,"Bytes":%s,"Total Allocated":%s,"Total Reserved":%s}}\n' "${4:-1}" "$2" "$3" "${RESERVED:-0}"
}

# span CATEGORY NAME MICROSECOND DURATION [ARGS]
span() {
    printf '{"ph":"X","cat":"%s","name":"%s","pid":%s,"tid":%s,"ts":%s,"dur":%s,"args":{%s}}\n' \
        "$1" "$2" "${PID:-1}" "${TID:-1}" "$3" "$4" "${5:-}"
}

# trace FILE [HEADER]: the events on standard input as a trace.
trace() {
    mkdir -p "$(dirname "$1")"
    {
        printf '{%s"traceEvents":[\n' "${2:+$2,}"
        sed '$!s/$/,/'
        echo ']}'
    } >"$1"
}

# peak FILE BYTES [HEADER]: a trace that rises to that peak and falls again.
peak() {
    {
        memory 10 "$2" "$2"
        memory 20 "-$2" 0
    } | trace "$1" "${3:-}"
}

# cycle_file FOLDER PID NUMBER [RANK]: the events on standard input as a worker's cycle, named as PyTorch's handler does.
cycle_file() {
    trace "$1/host_$2.$((1700000000000 + $3)).pt.trace.json" "${4:+\"distributedInfo\":{\"rank\":$4\}}"
}

# cycle FOLDER PID NUMBER BYTES [RANK]: such a cycle, which holds that peak for the first half of millisecond NUMBER.
cycle() {
    {
        PID=$2 memory $(($3 * 1000)) "$4" "$4"
        PID=$2 memory $(($3 * 1000 + 500)) "-$4" 0
    } | cycle_file "$1" "$2" "$3" "${5:-}"
}

# snapshot FILE [OPTION...]: synthetic_snapshot.py gives the figures of the loop that it holds.
snapshot() {
    python3 -B "$ROOT/tests/cli/synthetic_snapshot.py" "$@"
}

# many COUNT: that many memory events, whose totals count up from 1.
many() {
    seq "$1" | sed 's/.*/{"ph":"i","name":"[memory]","ts":&,"args":{"Device Type":1,"Device Id":0,"Bytes":1,"Total Allocated":&}}/'
}

# tp STATUS ARGUMENT...: runs tracepeak, which must end with that status.
tp() {
    run "-$1" --separate-stderr tracepeak "${@:2}"
}

# in_shell STATUS SCRIPT: likewise for a line of bash, whose messages count as its output.
in_shell() {
    run "-$1" limited bash -c "$2"
}

# pixels PNG COLOUR: makes what pixels.py finds the last output.
pixels() {
    run -0 python3 "$ROOT/tests/cli/pixels.py" "$@"
}

# has_curve PNG COLOUR: the colour is in more columns than a legend and a value take.
has_curve() {
    pixels "$@"
    gives '.columns | length > 500' true
}

# gives FILTER EXPECTED: what jq makes of the last output.
gives() {
    local actual
    actual=$(jq -c "$1" <<<"$output")
    if [ "$actual" != "$2" ]; then
        echo "expected $2, got $actual"
        return 1
    fi
}

# says WORDS: the last messages hold them.
says() {
    if [[ $stderr != *"$1"* ]]; then
        echo "no '$1' in: $stderr"
        return 1
    fi
}

# shows WORDS: the last output holds them.
shows() {
    if [[ $output != *"$1"* ]]; then
        echo "no '$1' in the output"
        return 1
    fi
}

# refuses WORDS ARGUMENT...: exit status 2, no output, and one message with those words.
refuses() {
    tp 2 "${@:2}"
    says "$1"
    [ -z "$output" ]
    [ "$(wc -l <<<"$stderr")" = 1 ]
}

has_asan() {
    grep -q __asan_init "$TRACEPEAK_BUILD/tracepeak"
}

skip_under_sanitizers() {
    if has_asan; then
        skip "ASan cannot run under a limit on address space"
    fi
}
