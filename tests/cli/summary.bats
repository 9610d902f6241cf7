#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
load helpers

@test "the figures of a device follow the definitions" {
    {
        RESERVED=400 TID=2 memory 30.5 100 350
        RESERVED=300 memory 10 50 250
        RESERVED=400 memory 30.5 -150 200
        RESERVED=400 memory 40 150 350
        EVENT='[OutOfMemory]' memory 41 9000 350
        TYPE=0 ID=-1 memory 8 7 7
    } | trace t.json '"deviceProperties":[{"id":0,"name":"G","totalGlobalMem":1000}],"distributedInfo":{"rank":5,"world_size":8}'
    tp 0 summary t.json --format csv
    [ "${lines[0]}" = experiment,run,device,events,baseline_bytes,peak_bytes,peak_time_ns,rise_bytes,end_bytes,peak_reserved_bytes,reserved_rise_bytes,capacity_bytes,headroom_bytes,oom_events,duration_ns,rank,absolute,complete,trace_events,cycles,peak_cycle,worker,job,device_name,world_size,rerun,window,cycle,other_oom_events,lacks,recorded_steps ]
    [ "${lines[1]}" = t,t,cuda:0,4,200,350,22500,150,350,400,100,1000,600,1,32000,5,true,true,6,1,,,t,G,8,false,,,0,, ]
    [ "${lines[2]}" = t,t,cpu,1,0,7,0,7,7,,,,,0,32000,5,true,true,6,1,,,t,,8,false,,,0,, ]
    tp 0 summary t.json
    shows "cpu: never above 7 B"
}

@test "the samples have the peaks that jq finds" {
    for run in baseline checkpointed leaky; do
        tp 0 summary transformer "$SAMPLES/$run" --format json
        gives '.devices[0].peak_bytes' "$(zcat "$SAMPLES/$run/transformer.json.gz" | jq '[.traceEvents[].args."Total Allocated"] | max')"
    done
}

@test "without totals the level is a sum that may be negative" {
    {
        memory 1 -30 0
        memory 2 50 0
        memory 3 -40 0
    } | sed 's/,"Total.*0}}/}}/' | trace t.json
    tp 0 summary t.json --format json
    gives '.devices[0] | [.baseline_bytes, .peak_bytes, .end_bytes, .absolute]' '[0,20,-20,false]'
    says "no totals"
}

@test "an event of the second allocator leaves the CPU alone, and a total that jumps is a warning" {
    export TYPE=0 ID=-1
    {
        memory 1 8 0
        memory 2 10 110
        memory 3 -4 0
        memory 4 10 500
    } | trace t.json
    tp 0 summary t.json --format json
    gives '.devices[0] | [.events, .baseline_bytes, .peak_bytes]' '[4,100,500]'
    says "note: t.json: cpu: 2 events of shared or mapped memory"
    tp 0 summary t.json -q
    says "warning: t.json: cpu: at 1 of 4 events"
    [[ $stderr != *note:* ]]
}

@test "devices are named by type and chosen with --device" {
    {
        TYPE=42 memory 1 1 1
        TYPE=6 ID=3 memory 1 1 1
        ID=1 memory 1 1 1
        ID=10 memory 1 1 1
        TYPE=0 memory 1 1 1
    } | trace t.json
    tp 0 summary t.json --format json
    gives '[.devices[].device]' '["cuda:1","cuda:10","hip:3","type42:0","cpu"]'
    tp 0 summary t.json --format json --device cuda:1,hip,type42
    gives '[.devices[].device]' '["cuda:1","hip:3","type42:0"]'
    refuses "its devices are: type42:0" summary t.json --device xpu
    refuses "is no device" summary t.json --device cdua
}

@test "in a window the level at its start is the baseline" {
    {
        span user_annotation 'ProfilerStep#3' 20 20
        span cpu_op 'op[1]' 30 5
        memory 10 900 900
        memory 15 -800 100
        memory 30 50 150
        memory 40 500 650
    } | trace t.json
    for window in --step=3 --within='op[1]' '--from=10us --to=0.025ms'; do
        read -ra words <<<"$window"
        tp 0 summary t.json --format json "${words[@]}"
        gives '.devices[0] | [.events, .baseline_bytes, .peak_bytes, .peak_time_ns]' '[1,100,150,20000]'
    done
    refuses "its steps run from ProfilerStep#3" summary t.json --step 9
    refuses "no host span matches" summary t.json --within nothing
    refuses "nothing lies in that window" summary t.json --from 1s
    refuses "or leave out --step" summary t.json --step 3 --to 5us
}

@test "a ts of 0 is real among small times and lost among large ones" {
    {
        memory 0 5 5
        memory 7 -5 0
    } | trace small.json
    tp 0 summary small.json --format json
    gives '.devices[0].events' 2
    {
        memory 0 5 5
        memory 7000000000 -5 0
    } | trace large.json
    tp 3 summary large.json --format json
    gives '.devices[0] | [.events, .complete]' '[1,false]'
}

@test "all three forms of RUNS find their traces" {
    peak 'traces/old/Net(a=1, b)[2].json' 100
    peak 'traces/new/Net(a=1, b)[2].pt.trace.json' 200
    gzip traces/new/*
    peak traces/old/other.json 300
    echo '{"rate": 1}' >traces/old/config.json
    touch traces/old/notes.txt
    tp 0 summary 'Net(a=1, b)[2]' old new --format json
    gives '[.devices[] | [.run, .peak_bytes]]' '[["old",100],["new",200]]'
    tp 0 summary old traces/new/ --format json
    gives '[.devices[] | .experiment + " " + .run]' '["Net(a=1, b)[2] old","Net(a=1, b)[2] new","other old"]'
    says "the folder new has no trace of the experiment other"
    says "passed over traces/old/config.json"
    says "notes.txt"
    tp 0 summary traces/*/Net* - --label a --label b --label c --format json <traces/old/other.json
    gives '[.devices[] | [.run, .peak_bytes]]' '[["a",200],["b",100],["c",300]]'
    refuses "its experiments are: 'Net(a=1, b)[2]', config, other" summary absent old new
    refuses "mix a folder and a file" summary old traces/old/other.json
    refuses "once for each run" summary old new --label x
}

@test "labels are the shortest parts that tell paths apart" {
    for path in a/x/t b/x/t b/y/t; do peak "runs/$path.json" 1; done
    tp 0 summary runs/{a,b}/x/t.json --format json
    gives '[.devices[].run]' '["a","b"]'
    tp 0 summary runs/*/*/t.json runs/a/x/t.json --format json
    gives '[.devices[].run]' '["a/x","b/x","b/y","a/x (4)"]'
}

@test "workers are labelled by rank, in its order, each with all its cycles" {
    for rank in {0..10}; do
        cycle job $((900 - rank)) 1 $((100 + rank * 7 % 11)) "$rank"
        cycle job $((900 - rank)) 2 1 "$rank"
    done
    tp 0 summary job --format json
    gives '[.devices[2, 10] | [.experiment, .run, .peak_bytes]]' '[["job","rank 2",103],["job","rank 10",104]]'
    gives '[.spread[] | [.place, .run, .peak_bytes]]' '[["lowest","rank 0",100],["median","rank 7",105],["highest","rank 3",110]]'
    gives '[.devices[].cycles] | unique' '[2]'
    for file in job/host_900.*; do : >"$file"; done
    tp 2 summary job --format json
    gives '.devices | length' 10
}

@test "text fits 100 columns, and is ASCII outside UTF-8 locales" {
    tp 0 summary synthetic-gpu "$SYNTHETIC"/{fp32,mixed} --label "$(printf 'long%.0s' {1..99})" --label é
    [ "$(wc -L <<<"$output")" -le 100 ]
    shows █
    LC_ALL=C tp 0 summary synthetic-gpu "$SYNTHETIC/fp32" --label é
    shows cuda:0
    run -1 grep -P '[^ -~]' <<<"$output"
}

@test "names stay text in every format" {
    peak t.json 1
    label=$'=1+1,"x"|<b>\e[2J\xff'
    tp 0 summary t.json --label "$label" --format csv
    shows "\"'=1+1,\"\"x\"\"|<b>?[2J�\""
    tp 0 summary t.json --label "$label" --format markdown
    shows '=1+1,"x"\|&lt;b&gt;?\[2J'
    tp 0 summary t.json --label "$label" --format json
    gives '.devices[0].run' '"=1+1,\"x\"|<b>\u001b[2J�"'
    tp 0 summary t.json --label "$label"
    shows '<b>?[2J'
    [[ $output != *$'\e'* ]]
}
