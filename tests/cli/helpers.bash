# What the tests of the command line share. Each test runs in an empty folder of its own.
# shellcheck disable=SC2154 # bats sets status, output and stderr
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export ROOT SAMPLES=$ROOT/traces PATH=$TRACEPEAK_BUILD:$PATH LC_ALL=C.UTF-8 MIB=1048576
export LSAN_OPTIONS=suppressions=$ROOT/tests/fixtures/library-leaks.supp:print_suppressions=0

setup() {
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

# memory MICROSECOND BYTES TOTAL [ADDRESS]; TYPE, ID, TID, RESERVED and EVENT change the rest.
memory() {
    printf '{"ph":"i","name":"%s","pid":1,"tid":%s,"ts":%s,"args":{"Device Type":%s,"Device Id":%s,' \
        "${EVENT:-[memory]}" "${TID:-1}" "$1" "${TYPE:-1}" "${ID:-0}"
    printf '"Addr":%s,"Bytes":%s,"Total Allocated":%s,"Total Reserved":%s}}\n' "${4:-1}" "$2" "$3" "${RESERVED:-0}"
}

# span CATEGORY NAME MICROSECOND DURATION [ARGS]
span() {
    printf '{"ph":"X","cat":"%s","name":"%s","pid":1,"tid":%s,"ts":%s,"dur":%s,"args":{%s}}\n' \
        "$1" "$2" "${TID:-1}" "$3" "$4" "${5:-}"
}

# trace FILE [HEADER]: the events on standard input as a trace.
trace() {
    mkdir -p "$(dirname "$1")"
    { printf '{%s"traceEvents":[\n' "${2:+$2,}"; sed '$!s/$/,/'; echo ']}'; } >"$1"
}

# peak FILE BYTES [HEADER]: a trace that rises to that peak and falls again.
peak() {
    { memory 10 "$2" "$2"; memory 20 "-$2" 0; } | trace "$1" "${3:-}"
}

# many COUNT: that many memory events, whose totals count up from 1.
many() {
    seq "$1" | sed 's/.*/{"ph":"i","name":"[memory]","ts":&,"args":{"Device Type":1,"Device Id":0,"Bytes":1,"Total Allocated":&}}/'
}

# tp STATUS ARGUMENT...: runs tracepeak, which must end with that status.
tp() {
    run "-$1" --separate-stderr tracepeak "${@:2}"
}

# gives FILTER EXPECTED: what jq makes of the last output.
gives() {
    local actual
    actual=$(jq -c "$1" <<<"$output")
    [ "$actual" = "$2" ] || { echo "expected $2, got $actual"; return 1; }
}

says() {
    [[ $stderr == *"$1"* ]] || { echo "no '$1' in: $stderr"; return 1; }
}

shows() {
    [[ $output == *"$1"* ]] || { echo "no '$1' in the output"; return 1; }
}

# refuses WORDS ARGUMENT...: exit status 2, no output, and one message with those words.
refuses() {
    tp 2 "${@:2}"
    says "$1"
    [ -z "$output" ] && [ "$(wc -l <<<"$stderr")" = 1 ]
}

skip_under_sanitizers() {
    if grep -q __asan_init "$TRACEPEAK_BUILD/tracepeak"; then
        skip "ASan cannot run under a limit on address space"
    fi
}
