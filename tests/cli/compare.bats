#!/usr/bin/env bats
load helpers

# timed FILE PEAK PACE: steps of 100, 300 and 200 times the pace, each with 40 of GPU work on two streams.
timed() {
    local start
    for start in 1000:100 2000:300 3000:200; do
        span user_annotation "ProfilerStep#${start%000:*}" "${start%:*}" $((${start#*:} * $3))
        span user_annotation forward "${start%:*}" $((20 * $3))
        TID=7 span kernel k "${start%:*}" 30
        TID=8 span kernel k $((${start%:*} + 10)) 30
        memory "${start%:*}" 10 10
        memory $((${start%:*} + 90)) $(($2 - 10)) "$2"
        memory $((${start%:*} + 95)) "-$2" 0
    done | trace "$1"
}

@test "each run is compared with the first, by step and by phase" {
    timed old.json 800 2
    timed new.json 200 1
    tp 0 compare old.json new.json --span 'for*' --samples 8 --format json
    gives '.changes[] | [.run, .reference, .peak_change_bytes, .peak_ratio, .time_ns, .reference_time_ns, .speedup, .gpu_busy_ns, .samples_per_s, .samples_per_s_ratio, .verdict]' \
        '["new","old",-600,0.25,200000,400000,2,40000,40000,2,null]'
    # Both kernels start in the phase, and count whole although it ends before they do.
    gives '.phases[] | [.phase, .peak_bytes, .time_ns, .gpu_busy_ns, .reference_gpu_busy_ns]' '["forward",10,20000,40000,40000]'
    tp 0 compare old.json new.json --format markdown
    shows "| new | cuda:0 | 200 B | 800 B | -600 B | 0.25x |"
}

@test "limits are exact to the byte" {
    peak old.json $((100 * MIB))
    peak at.json $((105 * MIB))
    peak over.json $((105 * MIB + 1))
    for limit in --max-increase=5% --max-increase=5MiB --max-peak=105MiB; do
        tp 0 compare old.json at.json $limit
        tp 1 compare old.json over.json $limit --format json
        gives '.changes[-1].verdict' '"failed"'
        says "over, cuda:0"
        if [[ $limit == --max-peak* ]]; then says "the peak is 1 B over --max-peak"; else says "1 B more than --max-increase"; fi
    done
    tp 0 compare old.json over.json --max-increase 0 --ignore-below 6MiB
    says "an increase of 5.00 MiB is over --max-increase, but under --ignore-below 6.00 MiB"
    shows "1.05x  ok (under --ignore-below)"
    tp 0 compare old.json at.json --max-increase 5% --ignore-below 6MiB
    # shellcheck disable=SC2154 # bats sets stderr
    [[ $stderr$output != *--ignore-below* ]]
    tp 1 compare over.json --max-peak 100MiB
    refuses "2%" compare old.json at.json --max-increase 5
    refuses "only one run" compare old.json --max-increase 5%
}

@test "--relative applies the limits to the rise" {
    memory 1 $((2 * MIB)) $((900 * MIB)) | trace old.json
    memory 1 $((4 * MIB)) $((900 * MIB)) | trace new.json
    tp 0 compare old.json new.json --max-increase 10%
    tp 1 compare old.json new.json --max-increase 10% --relative
}

@test "absent data never pass a limit" {
    for file in old/a old/b new/a; do peak $file.json 5; done
    tp 0 compare old new
    tp 2 compare old new --max-increase 5%
    says "the run in new is missing"
    tp 2 compare new old --max-increase 5%
    says "the run in new is missing"
    TYPE=0 peak cpu.json 5
    tp 2 compare old/a.json cpu.json --max-increase 5%
    says "no device to match cuda:0"
    {
        TYPE=0 memory 1 5 5
        span kernel k 1 1
    } | trace blind.json
    tp 2 compare cpu.json blind.json --max-peak 1GiB
    says "GPU work but no GPU memory events"
    tp 0 compare cpu.json blind.json --max-peak 1GiB --device cpu
    head -c -9 old/a.json >cut.json
    tp 3 compare old/a.json cut.json --max-increase 5%
    tp 1 compare old/a.json cut.json --max-peak 1
}

@test "accelerators pair by their order, and workers by their highest" {
    TYPE=6 ID=3 peak hip.json 8
    peak cuda.json 4
    tp 0 compare cuda.json hip.json --format json
    gives '.changes[] | [.device, .peak_ratio]' '["hip:3",2]'
    for rank in 0 1; do
        ID=$rank peak "old/w$rank.1700000000000.pt.trace.json" $((10 + rank)) "\"distributedInfo\":{\"rank\":$rank}"
        ID=$rank peak "new/v$rank.1700000000000.pt.trace.json" $((30 - rank))
    done
    tp 0 compare old new --format json
    gives '[.changes[] | [.run, .peak_bytes, .reference_peak_bytes]]' '[["new",30,11]]'
    tracepeak summary old --format json >saved.json
    tp 0 compare new --reference saved.json --format json
    gives '[.changes[] | [.peak_bytes, .reference_peak_bytes]]' '[[30,11]]'
}

@test "a summary saved in schema 1 stays readable" {
    tp 1 compare synthetic-gpu "$SYNTHETIC/fp32" --reference "$ROOT/tests/fixtures/summary-schema-1.json" --max-increase 5% --format json
    gives '[.changes[] | [.reference, .device, .reference_peak_bytes / 1048576, .verdict]]' '[["mixed","cuda:0",8528,"failed"],["mixed","cpu",192,"ok"]]'
}

@test "a reference that cannot serve is refused" {
    for file in runs/a runs/b other/a; do peak $file.json 5; done
    tracepeak summary runs --format json >saved.json
    tp 0 compare runs --reference saved.json --max-increase 0
    tp 2 compare other --reference saved.json --max-increase 0
    says "the experiment b of saved.json has no run"
    peak c.json 5
    refuses "has no experiment c" compare c.json --reference saved.json --max-increase 0
    refuses "not a saved summary" compare c.json --reference c.json
    refuses "use a newer tracepeak" compare c.json --reference <(echo '{"schema": 2}')
    jq '.devices[0].complete = false' saved.json >partial.json
    tp 3 compare runs --reference partial.json
}
