#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
load helpers

# growing FILE STEPS BYTES RESERVED: each step adds that many bytes to what is allocated, and to what is reserved.
growing() {
    local step
    for step in $(seq "$2"); do
        span user_annotation "ProfilerStep#$step" $((step * 100)) 90
        RESERVED=$((9000 + step * $4)) memory $((step * 100 + 10)) "$3" $((step * $3)) "$step"
    done | trace "$1"
}

@test "on seeded random jobs the same code always passes, and a planted change never" {
    # Each call takes several times as long under ASan.
    local seeds=40
    if has_asan; then seeds=12; fi
    limited python3 -B "$ROOT/tests/cli/gate_property.py" "$TRACEPEAK_BUILD/tracepeak" --seeds $seeds
}

@test "more failed requests than the reference has fail, unless --allow-oom" {
    peak old.json 100
    {
        memory 1 5 5
        EVENT='[OutOfMemory]' memory 2 999 5
        memory 3 1 6 2
    } | trace oom.json
    tp 1 compare old.json oom.json --max-increase 5% --format json
    gives '.changes[] | [.oom_events, .verdict]' '[1,"failed"]'
    says "ran out of memory"
    tp 0 compare oom.json oom.json --max-increase 5%
    tp 0 compare old.json oom.json --max-increase 5% --allow-oom
    shows "1 failed request"
    tp 0 compare old.json oom.json
    shows "1 failed request"
}

@test "compare --reserved gives and limits reserved memory" {
    RESERVED=$((100 * MIB)) peak old.json 5
    RESERVED=$((110 * MIB)) peak new.json 5
    tracepeak summary old.json --format json >saved.json
    tp 0 compare old.json new.json --max-increase 5%
    for reference in old.json --reference=saved.json; do
        tp 1 compare $reference new.json --max-increase 5% --reserved --format json
        gives '.changes[] | [.peak_bytes, .reference_peak_bytes] | map(. / 1048576)' '[110,100]'
    done
    TYPE=0 peak cpu.json 5
    refuses "Total Reserved" compare cpu.json --max-peak 1GiB --reserved
}

@test "steps --max-growth is exact to the byte, for allocated or reserved memory" {
    growing t.json 5 100 300
    tp 0 steps t.json --max-growth 100
    tp 1 steps t.json --max-growth 99
    says "--max-growth 99"
    tp 0 steps t.json --max-growth 300 --reserved --format json
    gives '.growth[] | [.median_growth_bytes, .net_growth_bytes]' '[300,1200]'
    tp 1 steps t.json --max-growth 299 --reserved
    growing short.json 1 100 300
    tp 2 steps short.json --max-growth 1GiB
    says "too few"
}

@test "leaked batches of loader workers grow on the device shared, which is limited only by name" {
    # loading FILE BYTES: four steps that each keep a shared batch of that size.
    loading() {
        local step
        for step in 1 2 3 4; do
            span user_annotation "ProfilerStep#$step" $((step * 100)) 90
            memory $((step * 100 + 10)) 8 8
            TYPE=0 ID=-1 memory $((step * 100 + 20)) 16 16
            TYPE=0 ID=-1 memory $((step * 100 + 30)) "$2" 0 $((step + 1))
            TYPE=0 ID=-1 memory $((step * 100 + 40)) -16 0
            memory $((step * 100 + 50)) -8 0
        done | trace "$1"
    }
    loading new.json $((4 * MIB))
    tp 0 steps new.json --format json
    gives '[.growth[] | [.device, .median_growth_bytes / 1048576, .growing]]' '[["cuda:0",0,false],["cpu",0,false],["shared",4,true]]'
    tp 0 summary new.json --device gpu --format json
    gives '[.devices[].device]' '["cuda:0"]'
    tp 0 steps new.json --max-growth 1MiB
    tp 1 steps new.json --max-growth 1MiB --device shared
    grep -v '"Bytes":4194304' new.json >old.json
    tp 0 compare old.json new.json --max-increase 1MiB
    tp 1 compare old.json new.json --max-increase 1MiB --device shared --format json
    gives '.changes[] | [.device, .reference_peak_bytes, .peak_bytes / 1048576]' '["shared",0,16]'
}

@test "the last of a limit given twice counts, with a warning that -q and JSON keep" {
    peak t.json 100
    tp 0 compare t.json --max-peak 99 --max-peak 100 -q --format json
    says "warning: --max-peak is given again"
    gives '[.warnings[] | test("--max-peak is given again")]' '[true]'
    tp 1 compare t.json --max-peak 100 --max-peak 99
}

@test "ranks that both sides lack are a warning that -q and JSON keep" {
    for folder in old new; do
        peak $folder/host.1700000000001.pt.trace.json 5 '"distributedInfo":{"rank":0,"world_size":4}'
    done
    tp 0 compare old new --max-increase 1% -q --format json
    says "new has 1 of its job's 4 ranks"
    gives '.warnings | any(test("4 ranks"))' true
}

@test "several experiments open with the verdict and one table, worst first" {
    for experiment in a:100 b:150 c:120; do
        peak "old/${experiment%:*}.json" $((100 * MIB))
        peak "new/${experiment%:*}.json" $((${experiment#*:} * MIB))
    done
    tp 1 compare old new --max-increase 5%
    [ "${lines[0]}" = "Failed: of 3 experiments, 2 failed, 1 within the limits" ]
    [ "$(printf '%.2s' "${lines[@]:2:3}")" = "b c a " ]
    tp 0 compare old new --max-increase 50% --format markdown
    [[ ${lines[0]} == "### Passed: of 3 experiments"* ]]
    [ "$(printf '%.4s' "${lines[@]:3:3}")" = "| b | c | a " ]
}

@test "a second trace after the first is refused, in whatever form either is" {
    peak old.json 5
    peak object.json $((9 * MIB))
    jq -c .traceEvents object.json >array.json
    jq -c '.traceEvents[]' object.json >lines.json
    for first in object array; do
        for second in object array; do
            cat $first.json $second.json >both.json
            refuses "as if two traces were joined" summary both.json
        done
        cat $first.json lines.json >both.json
        run ! tracepeak summary both.json
    done
}
