#!/usr/bin/env bats
# The gate against summaries of version 1.0, which name no jobs, cycles or shared memory.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

# row RUN RANK MIB: a worker's GPU as version 1.0 saved it.
row() {
    printf '{"experiment":"old","run":"%s","device":"cuda:0","baseline_bytes":0,"peak_bytes":%s,' "$1" $(($3 * MIB))
    printf '"oom_events":0,"rank":%s,"complete":true}\n' "$2"
}

# save: the rows on standard input as saved.json.
save() {
    jq -s '{schema: 1, warnings: [], devices: .}' >saved.json
}

@test "every cycle counts against a summary of 1.0, unless --cycle last" {
    cycle job 1 1 $((90 * MIB))
    cycle job 1 2 $((10 * MIB))
    row old null 10 | save
    tp 1 compare job --reference saved.json --max-increase 1% --format json
    gives '[.changes[0].peak_bytes / 1048576]' '[90]'
    tp 0 compare job --reference saved.json --max-increase 1% --cycle last
}

@test "the ranks that a summary of 1.0 starts with are one job" {
    {
        row "old/rank 0" 0 10
        row "old/rank 1" 1 30
        row "older/rank 0" 0 90
    } | save
    cycle new 10 1 $((10 * MIB)) 0
    tp 2 compare new --reference saved.json --max-increase 1%
    says "new lacks rank 1 of old"
    cycle new 11 1 $((30 * MIB)) 1
    tp 0 compare new --reference saved.json --max-increase 1% --format json
    gives '[.changes[] | .peak_bytes, .reference_peak_bytes] | map(. / 1048576)' '[30,30]'
}

@test "without ranks, its first run is the reference" {
    {
        row node_1 null 10
        row node_2 null 30
    } | save
    cycle new 10 1 $((20 * MIB))
    tp 1 compare new --reference saved.json --max-increase 1%
}
