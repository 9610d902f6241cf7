#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
load helpers

# two_ranks FOLDER: rank 0 peaks at 100, 130 and 110 in its three cycles, and rank 1 at twice that.
two_ranks() {
    local rank
    for rank in 0 1; do
        cycle "$1" "1$rank" 1 $((100 * (rank + 1))) $rank
        cycle "$1" "1$rank" 2 $((130 * (rank + 1))) $rank
        cycle "$1" "1$rank" 3 $((110 * (rank + 1))) $rank
    done
}

# drifting FOLDER STEP: the CPU rises from 10 to 110 in step 1, and in a second cycle from 550 to 670 in that step.
drifting() {
    {
        span user_annotation 'ProfilerStep#1' 1000 600
        TYPE=0 ID=-1 memory 1000 100 110
        TYPE=0 ID=-1 memory 1500 -60 50
    } | cycle_file "$1" 1 1
    {
        span user_annotation "ProfilerStep#$2" 5000 600
        TYPE=0 ID=-1 memory 5000 120 670
        TYPE=0 ID=-1 memory 5500 -120 550
    } | cycle_file "$1" 1 2
}

@test "a worker's cycles are joined on their clock, and --cycle reads one" {
    two_ranks job
    tp 0 summary job --format json
    gives '[.devices[] | [.job, .worker, .cycles, .peak_bytes, .peak_time_ns]]' \
        '[["job","host_10",3,130,1000000],["job","host_11",3,260,1000000]]'
    for choice in first:100,200 2:130,260 last:110,220; do
        tp 0 summary job --cycle "${choice%:*}" --format json
        gives '[.devices[].peak_bytes]' "[${choice#*:}]"
    done
    refuses "no cycle 4" summary job --cycle 4
    refuses "give first, last or a number from 1" summary job --cycle 0
}

@test "the CPU's drift is taken out after a gap in the steps, and one cycle alone keeps it" {
    drifting gap 5
    drifting unbroken 2
    tp 0 summary gap --format json
    gives '.devices[0].peak_bytes' 130
    tp 0 summary gap --cycle last --format json
    gives '.devices[0].peak_bytes' 670
    tp 0 summary unbroken --format json
    gives '.devices[0].peak_bytes' 670
}

@test "per-rank names are experiments with a note, and one job with --ranks" {
    for rank in 0 1; do PID=1$rank peak "job/rank${rank}_trace.json" "1$rank"; done
    tp 0 summary job --format json
    gives '[.devices[].experiment]' '["rank0_trace","rank1_trace"]'
    says "--ranks makes them one job"
    tp 0 summary job --ranks --format json
    gives '[.devices[] | [.experiment, .worker]]' '[["job","rank0_trace"],["job","rank1_trace"]]'
    [ -z "$stderr" ]
}

@test "numbered subfolders of the same processes are cycles, and others are refused by name" {
    for step in 5 10; do
        for rank in 0 1; do
            PID=1$rank memory "${step}000" "$step$rank" "$step$rank" | trace "job/iteration_$step/rank${rank}_trace.json"
        done
    done
    tp 0 summary job --cycle last --format json
    gives '[.devices[].peak_bytes]' '[100,101]'
    tp 0 summary job --format json
    gives '[.devices[].cycles]' '[2,2]'
    for variant in old new; do peak "variants/$variant/t.json" 1; done
    refuses "new, old" summary variants
    for seed in 1 2; do PID=$seed peak "seeds/seed_$seed/t.json" 1; done
    refuses "seeds/seed_1/t.json, seeds/seed_2/t.json" summary seeds
}

@test "files that are no traces, beside numbered subfolders or in another, leave them one job" {
    for step in 5 10; do
        memory "${step}000" "$step" "$step" | trace "job/iteration_$step/rank0_trace.json"
    done
    mkdir job/logs
    for config in logs/config.json config.json; do
        echo '{"layers": 2}' >job/$config
        tp 0 summary job --format json
        gives '[.devices[] | [.cycles, .peak_bytes]]' '[[2,10]]'
    done
    rm job/config.json
    peak job/logs/t.json 7
    refuses "iteration_5, iteration_10, logs" summary job
}

@test "a front end without memory events is passed over, unless it has a rank or GPU work" {
    two_ranks job
    front_end=job/host_9.async_llm.1700000000001.pt.trace.json
    PID=9 span cpu_op wait 1000 3000 | trace $front_end
    tp 0 summary job --format json
    gives '.devices | length' 2
    says "note: passed over $front_end"
    PID=9 span cpu_op wait 1000 3000 | trace $front_end '"distributedInfo":{"rank":2}'
    tp 2 summary job
    says "error: $front_end"
    PID=9 span kernel k 1000 3000 | trace $front_end '"schemaVersion":1'
    tp 2 summary job
    says "error: $front_end"
}

@test "a rerun is a warning, and with a limit a refusal that names the files" {
    cycle clean 1 1 5
    cycle clean 2 1 5
    # These share a rank, share a worker's name, and do not overlap in time.
    cycle rank 1 1 5 0
    cycle rank 2 1 5 0
    cycle name 1 1 5
    PID=2 memory 2000 5 5 | cycle_file name 1 2
    cycle time 1 1 5
    cycle time 2 2 5
    tp 0 compare clean clean --max-increase 1%
    for folder in rank name time; do
        tp 0 summary $folder -q
        says "warning: $folder holds more than one recording"
        tp 2 compare clean $folder --max-increase 1%
        for file in "$folder"/*; do says "$file"; done
    done
}

@test "ranks merged into one file keep their own levels and steps" {
    for rank in 0 1; do
        export PID="\"[TP0$rank] 7\""
        span user_annotation 'ProfilerStep#1' $((10 + rank)) 20
        span cpu_op aten::mm $((12 + rank)) 10
        memory $((15 + rank)) $((100 + rank)) $((100 + rank))
        span kernel k 16 1
    done | trace merged.json
    tp 0 steps merged.json --format json
    gives '[.steps[] | [(.run | test("TP01")), .start_bytes, .peak_bytes]]' '[[false,0,100],[true,0,101]]'
    tp 0 time merged.json -q
    says "launches cannot be told apart"
}

@test "explain and time compare each worker with the same rank" {
    # worker FOLDER PID RANK AMOUNT: one operator that takes that time and that memory.
    worker() {
        {
            PID=$2 span cpu_op aten::mm 1 "$4"
            PID=$2 memory 2 "$4" "$4"
        } | cycle_file "$1" "$2" 1 "$3"
    }
    worker old 10 0 100
    worker old 11 1 400
    worker new 21 0 200
    worker new 20 1 1200
    tp 0 explain old new --format json
    gives '[.differences[] | [.run, .bytes, .reference_bytes]]' '[["new/rank 0",200,100],["new/rank 1",1200,400]]'
    tp 0 time old new --format json
    gives '[.operators[] | select(.section == "all") | .ratio]' '[1,1,2,3]'
}

@test "a source folder does not hide an experiment of its name, but a folder of traces does" {
    mkdir model
    touch model/layers.py
    echo '{"layers": 2}' >model/config.json
    peak traces/current/model.json 5
    tp 0 plot model current --format json
    gives '[.devices[] | [.experiment, .run]]' '[["model","current"]]'
    rm model/config.json
    peak model/model.json 7
    tp 0 summary model current --format json
    gives '[.devices[] | [.run, .peak_bytes]]' '[["model",7],["current",5]]'
}

@test "a FIFO or a device in a folder is passed over" {
    cycle job 1 1 5
    mkfifo job/host_2.1700000000001.pt.trace.json
    ln -s /dev/null job/null.json
    tp 0 summary job --format json
    gives '[.devices[].worker]' '["host_1"]'
    says "passed over 2 files"
}

@test "a picture's curve is broken between cycles" {
    for number in 1 2; do
        {
            memory $((number * 600)) 5 10
            memory $((number * 600 + 400)) -5 5
        } | cycle_file job 1 $number
    done
    tp 0 plot job -o t.png
    pixels t.png "$BLUE"
    # Of the axis, from x = 150 to 1625, the gap takes the tenths from 4 to 6.
    gives '[.columns[] | (.x - 150) / 1475 * 10 | select(. - floor | . > 0.1 and . < 0.9) | floor | select(. < 10)] | unique' \
        '[0,1,2,3,6,7,8,9]'
}

@test "each worker is exported with all its cycles, and reads back without drift" {
    two_ranks job
    tp 0 export job --output-dir out --format csv
    [ "$(ls out)" = $'job.host_10.csv\njob.host_11.csv' ]
    [ "$(cut -d, -f2,4 out/job.host_11.csv | xargs)" = \
        "time_ns,allocated_bytes 0,200 500000,0 1000000,260 1500000,0 2000000,220 2500000,0" ]
    drifting gap 5
    tp 0 export gap -o gap.json
    tp 0 summary gap.json --strict --format json
    gives '[.warnings, (.devices[0] | .cycles, .events, .peak_bytes, .end_bytes)]' '[[],2,4,130,10]'
}

@test "a window of a later cycle is exported with raw CPU totals, and one of an overlapping cycle refused" {
    drifting gap 5
    tp 0 export gap --step 5 -o window.json
    tp 0 summary window.json --format json
    gives '[.devices[].peak_bytes]' '[670]'
    cycle overlap 1 1 5
    memory 1200 7 7 | cycle_file overlap 1 2
    tp 0 export overlap --to 100us -o window.json
    tp 2 export overlap --to 1s -o window.json
    says "the window holds cycle 2"
}

@test "an export of cycles in schema 1 stays readable" {
    # It is that of `drifting gap 5`.
    tp 0 summary "$ROOT/tests/fixtures/export-schema-1-cycles.json.gz" --strict --format json
    gives '[.warnings, (.devices[0] | .device, .cycles, .baseline_bytes, .peak_bytes, .peak_cycle, .end_bytes)]' \
        '[[],"cpu",2,10,130,2,10]'
}

@test "a saved summary of a job in schema 1 stays readable" {
    # Its rank 0 peaks at 100 and 130 MiB, and its rank 1 at 260 and 220.
    saved=$ROOT/tests/fixtures/summary-schema-1-jobs.json
    for rank in 0 1; do
        for number in 1 2; do cycle job "2$rank" $number $((260 * MIB)) $rank; done
    done
    tp 0 compare job --reference "$saved" --max-increase 0 --format json
    gives '[.warnings, (.changes[] | .reference_peak_bytes / 1048576)]' '[[],260]'
    cycle job 20 1 $((270 * MIB)) 0
    tp 1 compare job --reference "$saved" --max-increase 0
    says "rank 0, cycle 1"
    rm job/host_20.1700000000001.*
    tp 2 compare job --reference "$saved" --max-increase 0
    says cycle
    rm job/host_20.*
    tp 2 compare job --reference "$saved" --max-increase 0
    says "lacks rank 0"
}

@test "a job may have more ranks than a process may have open files" {
    # By awk, since so many calls of the helpers take long.
    mkdir job
    awk 'BEGIN {
        for (rank = 0; rank < 300; rank++) {
            for (cycle = 1; cycle <= 2; cycle++) {
                file = "job/host_" rank ".170000000000" cycle ".pt.trace.json"
                printf "{\"distributedInfo\":{\"rank\":%d},\"traceEvents\":[{\"ph\":\"i\",\"name\":\"[memory]\",", rank >file
                printf "\"pid\":%d,\"ts\":%d,\"args\":{\"Device Type\":1,\"Device Id\":0,", rank, cycle >file
                printf "\"Bytes\":%d,\"Total Allocated\":%d}}]}", rank + 1, (rank + 1) * cycle >file
                close(file)
            }
        }
    }'
    in_shell 0 'ulimit -n 256; tracepeak plot job -j 8 -o t.png -q --format json 2>messages'
    gives '[.devices[] | [.cycles, .peak_bytes - 2 * .rank]] | [length, unique]' '[300,[[2,2]]]'
    in_shell 1 'ulimit -n 256; tracepeak compare job -j 8 --max-peak 599'
    shows "rank 299, cycle 2"
}

@test "an idle worker is passed over under --cycle and --ranks too" {
    for number in 1 2; do cycle job 10 $number $((number * 100)); done
    PID=11 span python_function wait 1 9000 | cycle_file job 11 1
    tp 0 summary job --cycle 2 --format json
    gives '[.devices[].peak_bytes]' '[200]'
    tp 0 summary --ranks job/* --format json
    gives '[.devices[].peak_bytes]' '[200]'
    cycle job 12 1 900
    tp 2 summary job --cycle 2
    says "it has no cycle 2"
}

@test "torchtune's files, whose names hold no rank, are a job of ranks and cycles" {
    for side in old new; do
        for number in 1 2; do
            for rank in 0 1; do
                PID=1$rank peak x.json $((100 * number + rank)) "\"distributedInfo\":{\"rank\":$rank,\"world_size\":2}"
                mkdir -p $side/iteration_$number
                sed "s/\"ts\":/&$number/" x.json | gzip >$side/iteration_$number/r0-2026-1-5-9-$number.176760000$number$rank.pt.trace.json.gz
                snapshot $side/iteration_$number/rank${rank}_memory_snapshot.pickle
            done
        done
    done
    tp 0 summary old --format json
    gives '[.devices[] | [.rank, .cycles, .peak_bytes]]' '[[0,2,200],[1,2,201]]'
    tp 0 compare old new --max-increase 0
}
