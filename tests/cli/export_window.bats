#!/usr/bin/env bats
# What an export keeps for tracepeak and for Perfetto.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

FIGURES='.devices | map([.device, .events, .baseline_bytes, .peak_bytes, .end_bytes, .peak_reserved_bytes])'

# reads_back FILE WINDOW...: the export of that window has the source's figures, and so has an export of that.
reads_back() {
    local expected
    expected=$(tracepeak summary "$@" --format json | jq -c "$FIGURES")
    tp 0 export "$@" -o window.json
    tp 0 export window.json -o again.json
    for file in window.json again.json; do
        tp 0 summary $file --format json
        gives "$FIGURES" "$expected"
    done
}

@test "every window reads back, also where a device is idle in it, or all are" {
    {
        RESERVED=900 memory 10 100 500
        TYPE=0 memory 20 30 30
        TYPE=0 memory 25 7 0 9
        RESERVED=600 memory 30 -100 400
        ID=1 RESERVED=64 memory 40 8 24
        TYPE=0 memory 50 -30 0
    } | trace t.json
    for from in 0 5 12 18 25 35; do
        for length in 1 12 40; do
            reads_back t.json --from ${from}us --to $((from + length))us
        done
    done
}

@test "a window of a trace without totals starts from its source's sum" {
    for time in 10 20 30 40; do memory $time 100 0; done | sed 's/,"Total.*/}}/' | trace t.json
    reads_back t.json --from 15us --to 25us
    gives '.devices[0].peak_bytes' 300
    says "it has no totals"
}

@test "each process of a merged file starts from its own level" {
    { PID=1 memory 10 100 100 && PID=2 memory 10 7 7 && PID=1 memory 30 1 101 && PID=2 memory 50 1 8; } | trace t.json
    reads_back t.json --from 10us --to 25us
    gives '[.devices[].peak_bytes]' '[101,7]'
}

@test "a merged file of more than 10,000 processes is refused" {
    event=$(PID='&' memory 10 8 8)
    seq 10001 | sed "s/.*/$event/" | trace t.json
    refuses "more than 10,000 processes" summary t.json
}

@test "windows of the samples read back" {
    reads_back "$SYNTHETIC/fp32/synthetic-gpu.json.gz" --from 50ms --to 90ms
    reads_back "$SAMPLES/baseline/transformer.json.gz" --step 3
}

@test "a window that lacks the cycles which correct the CPU's levels says so" {
    tp 0 export "$SAMPLES"/ddp --output-dir out --from 0s
    [[ $stderr != *warning* ]]
    { TYPE=0 memory 1000 8 8 && TYPE=0 memory 1010 1 9 2; } | cycle_file job 1 1
    { TYPE=0 memory 2000 8 17 && TYPE=0 memory 2010 1 18 2; } | cycle_file job 1 2
    tp 0 export job --from 1005us -o out.json
    says "read back differently"
}

@test "a pair that crosses the window's edge gets a half with its own name and category" {
    {
        echo '{"ph":"B","cat":"app,io","name":"load","pid":1,"tid":1,"ts":1}'
        memory 10 1 1
        echo '{"ph":"E","cat":"app,io","name":"load","pid":1,"tid":1,"ts":21}'
        echo '{"ph":"B","cat":"gpu_memcpy","name":"copy","pid":1,"tid":1,"ts":22}'
        echo '{"ph":"E","cat":"gpu_memcpy","name":"copy","pid":1,"tid":1,"ts":90}'
    } | trace t.json
    tp 0 export t.json --from 10us --to 20us --format json
    gives '[.traceEvents[] | select(.ph == "B" or .ph == "E") | "\(.ph) \(.name) \(.cat)"]' \
        '["B load app,io","E load app,io","B copy gpu_memcpy","E copy gpu_memcpy"]'
}

@test "an export has no escaped surrogate" {
    { memory 10 1 1 && span user_annotation 'a\ud83d\ude00 \\ud83d \ud83d! \ude00' 5 20 '"k":"\uD83D\uDE00"'; } |
        trace t.json '"note":"\ud83d\ude00"'
    tp 0 export t.json --from 0s --format json
    gives '[.note, (.traceEvents[] | select(.ph == "X") | .name, .args.k)]' '["😀","a😀 \\ud83d �! �","😀"]'
    tp 0 export t.json --format json
    [[ ${output//\\\\/} != *\\ud* ]]
}

@test "a small export keeps the forward passes of each process of a merged file" {
    for process in 1 2; do
        PID=$process span python_function 'nn.Module: Net_0' "${process}00" 50
        PID=$process memory "${process}10" 300 300 1
        PID=$process memory "${process}20" 200 500 2
    done | trace t.json
    tp 0 export t.json -o small.json
    [ "$stderr" = "tracepeak: wrote small.json" ]
    for file in t.json small.json; do
        tp 0 explain "$file" --format json
        gives '[.roles[] | [.role, .bytes]]' '[["activations",500],["activations",500]]'
    done
}

@test "a small export finds the forward passes of a process without frames beside one with them" {
    {
        span python_function 'nn.Module: Net_0' 100 50
        memory 110 300 300 1
        PID=2 span cpu_op aten::linear 200 50
        PID=2 memory 210 500 500 1
    } | trace t.json
    tp 0 export t.json -o small.json
    for file in t.json small.json; do
        tp 0 explain "$file" --format json
        gives '[.roles[] | [.role, .bytes]]' '[["activations",300],["activations",500]]'
    done
}

@test "the export of a merged file warns of a gap in the totals of a device that has one process" {
    {
        memory 10 300 300 1
        memory 20 200 9000 2
        PID=2 ID=1 memory 10 300 300 1
    } | trace t.json
    tp 0 export t.json -o t.csv
    says "cuda:0: at 1 of 2 events the total is not the one before plus Bytes"
}

@test "a small export names its processes and threads, and says when reserved memory falls to 0" {
    {
        RESERVED=8 memory 10 1 1
        RESERVED=0 memory 20 -1 0
        echo '{"ph":"M","name":"process_name","pid":1,"args":{"name":"python"}}'
        echo '{"ph":"M","name":"thread_name","pid":1,"tid":1,"args":{"name":"loader"}}'
    } | trace t.json
    tp 0 export t.json --format json
    gives '[.traceEvents[] | select(.ph == "M") | .args.name]' '["python","loader"]'
    gives '[.traceEvents[] | select(.ph == "C") | .args.reserved]' '[8,0]'
}

@test "the Slurm recipe keeps a job's cycles together" {
    ls "$SAMPLES"/ddp-long-batch/* >list
    for task in 1 2 3 4 5 6; do
        SLURM_ARRAY_TASK_ID=$task limited sh "$ROOT/docs/recipes/export-array.sbatch" list slim
    done
    tp 0 summary slim --ranks --format json
    gives "$FIGURES" "$(tracepeak summary "$SAMPLES/ddp-long-batch" --format json | jq -c "$FIGURES")"
}

@test "a task of the Slurm recipe takes every thousandth trace, compressed or not" {
    peak first.json 100
    peak last.json 200
    gzip last.json
    { echo first.json && yes other | head -n 999 && echo last.json.gz; } >list
    SLURM_ARRAY_TASK_ID=1 limited sh "$ROOT/docs/recipes/export-array.sbatch" list slim
    tp 0 summary slim/*.json.gz --format json
    gives '[.devices[] | [.run, .peak_bytes]]' '[["1-first",100],["1001-last",200]]'
}
