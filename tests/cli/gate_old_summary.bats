#!/usr/bin/env bats
# The gate against summaries of version 1.0, which name no jobs, cycles or shared memory.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

# row EXPERIMENT RUN DEVICE PEAK [FAILED REQUESTS]: a device as version 1.0 saved it.
row() {
    printf '{"experiment":"%s","run":"%s","device":"%s","baseline_bytes":0,"peak_bytes":%s,' "${@:1:4}"
    printf '"oom_events":%s,"rank":null,"complete":true}\n' "${5:-0}"
}

# save: the rows on standard input as saved.json.
save() {
    jq -s '{schema: 1, warnings: [], devices: .}' >saved.json
}

@test "workers of any name in a summary of 1.0 are one job" {
    {
        row old brave-otter cuda:0 $((10 * MIB))
        row old calm-heron cuda:0 $((30 * MIB))
    } | save
    PID=1 peak new/eager-lynx.1700000000001.pt.trace.json $((10 * MIB))
    PID=2 peak new/fond-wren.1700000000001.pt.trace.json $((30 * MIB))
    tp 0 compare new --reference saved.json --max-increase 1% --format json
    gives '[.changes[] | .peak_bytes, .reference_peak_bytes] | map(. / 1048576)' '[30,30]'
    says "its 2 runs are taken as the workers of one"
}

@test "a worker that a summary of 1.0 has under any name must not be missing" {
    {
        row old brave-otter cuda:0 100
        row old calm-heron cuda:0 100
    } | save
    peak new/calm-heron.1700000000001.pt.trace.json 100
    tp 2 compare new --reference saved.json --max-increase 1%
    says "new has 1 worker, and old has 2"
}

@test "a merged file passes against its own summary of 1.0, which took its processes as one" {
    # merged BYTES: one process holds 10 MiB on cuda:0, and another those bytes on cuda:1.
    merged() {
        {
            PID=1 span cpu_op aten::mm 10 20
            PID=1 memory 12 $((10 * MIB)) $((10 * MIB))
            PID=2 span cpu_op aten::mm 10 20
            PID=2 ID=1 memory 13 "$1" "$1"
        } | trace merged.json
    }
    {
        row merged merged cuda:0 $((10 * MIB))
        row merged merged cuda:1 $((30 * MIB))
    } | save
    merged $((30 * MIB))
    tp 0 compare merged.json --reference saved.json --max-increase 1% --format json
    gives '[.changes[] | [.device, .peak_bytes / 1048576, .peak_change_bytes]]' '[["cuda:0",10,0],["cuda:1",30,0]]'
    says "its processes are taken as one"
    merged $((32 * MIB))
    tp 1 compare merged.json --reference saved.json --max-increase 1%
}

@test "failed requests that the program recovers from pass against its own summary of 1.0" {
    for number in 1 2; do
        {
            memory $((number * 1000)) 100 100
            EVENT='[OutOfMemory]' memory $((number * 1000 + 100)) 999 100
            memory $((number * 1000 + 500)) -100 0
        } | cycle_file job 1 $number
    done
    row job job cuda:0 100 1 | save
    tp 0 compare job --reference saved.json --max-increase 1% --format json
    gives '[.changes[] | .oom_events, .reference_oom_events]' '[1,1]'
    says "it ran out of memory before its last cycle"
    row job job cuda:0 100 0 | save
    tp 1 compare job --reference saved.json --max-increase 1%
}

@test "shared memory has not grown against a summary of 1.0, which never measured it" {
    {
        TYPE=0 ID=-1 memory 10 100 100
        TYPE=0 ID=-1 memory 20 $((4 * MIB)) 0 2
    } | trace t.json
    row t t cpu 100 | save
    tp 0 compare t.json --reference saved.json --max-increase 1% --format json
    gives '[.warnings, (.changes[] | [.device, .reference_peak_bytes])]' '[[],["cpu",100],["shared",null]]'
    tp 2 compare t.json --reference saved.json --max-increase 1% --device shared
    says "did not measure shared"
}

@test "running out of memory on the CPU before the last cycle is a warning under --reserved too" {
    {
        RESERVED=200 memory 1000 100 100
        TYPE=0 ID=-1 memory 1010 8 8
        TYPE=0 ID=-1 EVENT='[OutOfMemory]' memory 1020 999 8
    } | cycle_file job 1 1
    RESERVED=200 cycle job 1 2 100
    row job job cuda:0 100 | jq '.peak_reserved_bytes = 200 | .reserved_rise_bytes = 0' | save
    tp 0 compare job --reference saved.json --max-increase 1% --reserved
    says "it ran out of memory before its last cycle"
}
