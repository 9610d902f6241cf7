#!/usr/bin/env bats
# Memory from other producers' counters.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

HEAP=$SAMPLES/chromium/heap.json.gz
PEAKS='[.devices[] | [.device, .peak_bytes]]'

# counter CATEGORY NAME MICROSECOND ARGS [MORE MEMBERS]
counter() {
    printf '{"ph":"C","cat":"%s","name":"%s","pid":%s,"tid":%s,"ts":%s,"args":{%s}%s}\n' \
        "$1" "$2" "${PID:-1}" "${TID:-1}" "$3" "$4" "${5:+,$5}"
}

# levels CATEGORY NAME LEVEL...: samples under the key of that name, 10 microseconds apart.
levels() {
    local time=0 level
    for level in "${@:3}"; do
        time=$((time + 10))
        counter "$1" "$2" $time "\"$2\":$level"
    done
}

@test "Chromium's own recording has the peaks that jq finds, with the worker's heap apart" {
    local expected
    expected=$(gzip -dc "$HEAP" | jq -c '[.traceEvents[] | select(.name == "UpdateCounters")]
        | group_by(.tid) | map(map(.args.data.jsHeapSizeUsed) | max)')
    for reader in fast sax; do
        tp 0 summary "$HEAP" --reader $reader --format json
        gives '[.devices[].peak_bytes]' "$expected"
        gives '[.devices[].device]' '["jsHeapSizeUsed","jsHeapSizeUsed #2"]'
    done
    tp 0 plot "$HEAP" -o heap.png
    has_curve heap.png "$BLUE"
}

@test "each known producer is read, and its other counters are not" {
    { levels Memory GPU_0_bfc 8 900 4 && levels Other calls 1 5000; } | trace tensorflow.json
    tp 0 summary tensorflow.json --format json
    gives '.devices | map([.device, .baseline_bytes, .peak_bytes, .end_bytes])' '[["GPU_0_bfc",8,900,4]]'

    { TID=1 levels "Device Storage" "Memory: gpu/0" 1 && TID=2 counter "Device Storage" "Memory: gpu/0" 20 '"Memory: gpu/0":7'; } |
        trace mxnet.json
    tp 0 summary mxnet.json --format json
    gives "$PEAKS" '[["Memory: gpu/0",7]]'

    counter "" APP/HBM '"1700000000.5"' '"KB":2.5' | trace ascend.json
    tp 0 summary ascend.json --format json
    gives "$PEAKS" '[["APP/HBM",2560]]'

    {
        printf '{"name":"[memory]","cat":"Allocate","ph":"i","pid":1,"tid":"1(C++)","ts":5,"args":{"place":"Place(gpu:0)",'
        echo '"increase_bytes":60,"current_allocated":64,"current_reserved":128}}'
        span app work 1 9
    } | trace paddle.json '"schemaVersion":"1.0.2"'
    tp 0 export paddle.json -o exported.json
    for file in paddle.json exported.json; do
        tp 0 summary $file --strict --format json
        gives '.devices | map([.device, .baseline_bytes, .peak_bytes, .peak_reserved_bytes])' '[["Place(gpu:0)",4,64,128]]'
    done
    tp 0 time paddle.json --strict
}

@test "--counter takes a dotted key of any event, in place of all other memory" {
    {
        memory 5 100 100
        span app "load: a" 10 5 '"stats":{"rss":"700"}'
        span app "load: a" 20 5 '"stats":{"other":1}'
        counter app process 30 '"heap.used":3e2'
    } | trace t.json
    tp 0 summary t.json --counter 'load: a:stats.rss' --counter process:heap.used --counter process:heap.used --format json
    gives '.devices | map([.device, .peak_bytes, .events])' '[["load: a:stats.rss",700,1],["process:heap.used",300,1]]'
    tp 0 summary t.json --format json
    gives "$PEAKS" '[["cuda:0",100]]'
    refuses "no event has a number for --counter 'process:rss'; its counters are process:heap.used" \
        summary t.json --counter process:heap.used --counter process:rss
    refuses "such as process:rss" summary t.json --counter rss
    refuses "it is a memory snapshot" summary "$SYNTHETIC/fp32/synthetic-snapshot.pickle.gz" --counter a:b
}

@test "processes and ids stay apart, in their order" {
    {
        PID=10 levels Memory heap 3
        PID=9 levels Memory heap 1
        PID=9 counter Memory heap 10 '"heap":2' '"id":"0x1"'
    } | trace t.json
    tp 0 summary t.json --format json
    gives "$PEAKS" '[["heap",1],["heap #2",2],["heap #3",3]]'
    says "'heap #3' is pid 10"
    tp 0 summary t.json --device 'heap #2' --format json
    gives "$PEAKS" '[["heap #2",2]]'
    refuses "'haep' is none of its counters" summary t.json --device heap,haep
}

@test "the gate pairs counters by name, also through a saved summary" {
    { levels Memory cpu $((9 * MIB)) && levels Memory gpu $((2 * MIB)); } | trace before.json
    { levels Memory cpu $((9 * MIB)) && levels Memory gpu $((4 * MIB)); } | trace after.json
    levels Memory gpu $((4 * MIB)) | trace only-gpu.json
    tracepeak summary before.json --format json >saved.json
    for reference in before.json --reference=saved.json; do
        tp 0 compare $reference before.json --max-increase 1%
        tp 1 compare $reference after.json --max-increase 1% --format json
        gives '[.changes[] | select(.peak_change_bytes > 0) | .device]' '["gpu"]'
        tp 2 compare $reference only-gpu.json --max-increase 500%
        says "no device to match cpu:counter"
    done
}

@test "a sample that cannot be read, or text that may have held one, makes the trace incomplete" {
    levels Memory heap 1 null 2 | trace null.json
    levels Memory heap 1 '9 9' 2 | trace invalid.json
    { levels Memory heap 1 && echo '{"ph":"C","cat":"Mem' && levels Memory heap 2; } | trace torn.json
    for file in null invalid torn; do
        tp 3 summary $file.json
        says "where a counter's value or time cannot be read"
    done
    levels Memory heap 1 2 | sed 's/$/,/' | cat <(echo '[') - <(echo ']') >comma.json
    tp 0 summary comma.json
}

@test "explain says why it cannot, and steps judges growth without owners" {
    refuses "its memory is a counter" explain "$HEAP"
    tp 1 compare "$HEAP" --max-peak 1MiB --explain
    says "its memory is a counter"
    for step in 1 2 3 4; do
        span app iteration $((step * 100)) 90
        counter Memory heap $((step * 100 + 50)) "\"heap\":$((step * 2 * MIB))"
    done | trace t.json
    tp 1 steps t.json --span iteration --max-growth 1MiB --format json
    gives '[.survivors, .growers]' '[[],[]]'
}

@test "exports read back with the same levels, with or without --counter" {
    local figures='.devices | map([.device, .baseline_bytes, .peak_bytes, .end_bytes])' expected
    for choice in "" --counter=UpdateCounters:data.jsHeapSizeUsed; do
        for window in "" "--from 150ms --to 250ms" "--to 1us"; do
            # shellcheck disable=SC2086 # both hold several words or none
            {
                expected=$(tracepeak summary "$HEAP" $choice $window --format json | jq -c "$figures")
                tp 0 export "$HEAP" $choice $window -o out.json
                tp 0 summary out.json $choice --format json
            }
            gives "$figures" "$expected"
            tp 0 export out.json --from 0s -o again.json
            tp 0 summary again.json --format json
            gives "$figures" "$expected"
        done
    done
}

@test "a window that was exported for a counter reads back as that, beside memory events" {
    { memory 5 100 100 && counter app p 6 '"rss":900,"vms":8' && memory 20 1 101 && counter app p 21 '"rss":1,"vms":2'; } |
        trace t.json
    tp 0 export t.json --counter p:rss --from 10us -o w.json
    tp 0 summary w.json --format json
    gives "$PEAKS" '[["p:rss",900]]'
    tp 0 summary w.json --counter p:rss --counter p:vms --format json
    gives "$PEAKS" '[["p:rss",900],["p:vms",2]]'
    says "lacks the level at which the window starts"
}

@test "a counter is not in a window that ends before its first sample" {
    { levels Memory early 1 2 && counter Memory late 90 '"late":900'; } | trace t.json
    tp 0 summary t.json --to 20us --format json
    gives "$PEAKS" '[["early",2]]'
}

@test "names that are cut alike, or that look numbered, stay apart" {
    local long
    long=$(printf 'n%.0s' {1..200})
    { levels Memory "$long-a" 1 && levels Memory "$long-b" 2 && levels Memory h 3 && PID=2 levels Memory h 4 && levels Memory 'h #2' 5; } |
        trace t.json
    tp 0 summary t.json --format json
    gives '[.devices[].peak_bytes] | sort' '[1,2,3,4,5]'
    local expected
    expected=$(jq -c "$PEAKS" <<<"$output")
    tp 0 export t.json -o e.json
    tp 0 summary e.json --format json
    gives "$PEAKS" "$expected"
}

@test "spans that overlap count growth once, and growth between spans counts" {
    for step in 1 2 3 4; do
        TID=$step span app both $((step * 100)) 150
        span app short $((step * 100)) 5
        counter Memory heap $((step * 100 + 20)) "\"heap\":$((step * MIB))"
    done | trace t.json
    tp 0 steps t.json --span both --format json
    gives '[.steps[].growth_bytes] | add' $((3 * MIB))
    tp 1 steps t.json --span short --max-growth 1KiB
    says "memory grew by 1.00 MiB a step"
}

@test "a counter's name stays text" {
    levels Memory '=a,\"<b>\u001b' 5 | trace t.json
    tp 0 export t.json
    [ "${lines[1]}" = '"'"'"'=a,""<b>?",0,0,5,,' ]
    tp 0 plot t.json -o t.html
    run -1 grep -F '<b>' <(grep -v '^<script id="data"' t.html)
}

@test "the advice fits the file" {
    counter app process 1 '"rss":1,"vms":2' | trace own.json
    refuses "choose it with --counter: process:rss, process:vms" summary own.json
    span app main 1 1 | trace other.json
    refuses "turn on its producer's memory counters" summary other.json
    span cpu_op aten::mm 1 1 | trace off.json
    refuses "profile_memory=True" summary off.json
    span cpu_op aten::mm 1 1 | trace graph.json '"profile_memory": 1'
    refuses "replayed CUDA graph" summary graph.json
    [[ $stderr != *profile_memory=True* ]]
}
