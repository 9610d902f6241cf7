#!/usr/bin/env bats
# With a limit, compare passes the whole job, and nothing less.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

@test "a saved experiment whose file is no longer a trace is not checked" {
    for name in a b; do peak runs/$name.json 100; done
    tracepeak summary runs --format json >saved.json
    tp 0 compare runs --reference saved.json --max-increase 1%
    echo '{"error": "the job died"}' >runs/b.json
    tp 2 compare runs --reference saved.json --max-increase 1%
    says "the experiment b of saved.json has no run"
    [ "${lines[0]}" = "Not passed: of 2 experiments, 1 not checked, 1 within the limits" ]
}

@test "a cycle without memory events does not stand in for one with them" {
    for number in 1 2 3; do cycle old 1 $number 100; done
    for number in 1 3; do cycle new 2 $number 100; done
    PID=2 span cpu_op aten::mm 2000 500 | cycle_file new 2 2
    tp 0 summary new --format json
    gives '[.devices[].cycles]' '[2]'
    says "there are no memory events in cycle 2"
    tp 2 compare old new --max-increase 1%
    says "new has 2 cycles in all, and old has 3"
}

@test "a worker without a rank does not stand in for a missing rank" {
    for rank in 0 1; do cycle old 1$rank 1 100 $rank; done
    cycle new 20 1 100 0
    cycle new 21 1 100
    tp 2 compare old new --max-increase 1%
    says "new lacks rank 1 of old"
}

@test "without ranks, one worker's further cycle does not make up for another's missing one" {
    for number in 1 2; do
        for pid in 10 11; do cycle old $pid $number 100; done
    done
    for number in 1 2 3; do cycle new 20 $number 100; done
    cycle new 21 1 100
    tp 2 compare old new --max-increase 1%
    says "a worker of new has 1 cycle, and each of old has more"
    cycle new 21 2 100
    tp 2 compare old new --max-increase 1%
    says "the workers of new have from 2 to 3 cycles"
    cycle new 21 3 100
    tp 0 compare old new --max-increase 1%
}

@test "workers without ranks that work at the same time are no reruns, whenever they allocate" {
    for pid in 1 2; do
        {
            PID=$pid span cpu_op aten::mm 1000 2000
            PID=$pid memory $((pid * 1000)) 100 100
            PID=$pid memory $((pid * 1000 + 500)) -100 0
        } | cycle_file job $pid 1
    done
    tp 0 compare job --max-peak 100 --format json
    gives .warnings '[]'
}

@test "running out of memory outside the window fails too" {
    {
        memory 10 100 100
        memory 20 -100 0
        EVENT='[OutOfMemory]' memory 90 999 0
    } | trace t.json
    tp 1 compare t.json --max-peak 100 --to 50us
    tp 0 compare t.json --max-peak 100 --to 50us --allow-oom -q
    says "it ran out of memory outside the window"
    tp 1 compare t.json --max-peak 100 --to 80us
    [[ $stderr != *"outside the window"* ]]
}

@test "running out of memory on the CPU fails under --reserved too" {
    RESERVED=200 peak old.json 100
    {
        RESERVED=200 memory 10 100 100
        TYPE=0 ID=-1 memory 20 8 8
        TYPE=0 ID=-1 EVENT='[OutOfMemory]' memory 30 999 8
        TYPE=0 ID=-1 memory 40 8 16 2
    } | trace new.json
    tp 1 compare old.json new.json --max-increase 1% --reserved --format json
    gives '[.changes[] | [.device, .peak_bytes, .verdict]]' '[["cuda:0",200,"failed"]]'
    says "on a device that is not compared"
    tp 0 compare old.json new.json --max-increase 1% --reserved --allow-oom
    tracepeak summary new.json --format json >saved.json
    for reference in new.json --reference=saved.json; do
        tp 0 compare $reference new.json --max-increase 1% --reserved
    done
}

@test "--cycle does not hide a rerun among the files that it leaves out" {
    for number in 1 2; do cycle job 1 $number 100; done
    for choice in first last; do tp 0 compare job --max-peak 100 --cycle $choice; done
    PID=2 memory 3000 100 100 | cycle_file job 1 3
    for choice in first 2 last; do
        tp 2 compare job --max-peak 100 --cycle $choice
        says "more than one recording"
    done
}

@test "--cycle last cannot pass where the last cycles have different numbers" {
    for number in 1 2 3; do cycle old 1 $number 100; done
    for number in 1 2; do cycle new 2 $number 100; done
    tp 2 compare old new --max-increase 1% --cycle last
    tp 0 compare old new --cycle last -q
    says "warning: --cycle takes cycle 3 of host_1 in old, but cycle 2 of host_2 in new"
    tp 0 compare old new --max-increase 1% --cycle 2 --format json
    gives .warnings '[]'
}

@test "--cycle refuses an export of several cycles" {
    cycle job 1 1 100
    cycle job 1 2 200
    tp 0 export job -o all.json
    refuses "an export of 2 cycles in one file" summary all.json --cycle first
    tp 0 export job --cycle first -o first.json
    tp 0 summary first.json --cycle first --format json
    gives '[.devices[].peak_bytes]' '[100]'
}

@test "in a merged file, a process on the CPU alone is not asked for GPU memory" {
    {
        PID=1 span cpu_op aten::mm 10 20
        PID=1 span cuda_runtime cudaLaunchKernel 11 1 '"correlation":1'
        PID=1 memory 12 100 100
        PID=0 span kernel k 13 1 '"correlation":1'
        PID=2 span cpu_op aten::stack 10 20
        PID=2 TYPE=0 ID=-1 memory 12 50 50
    } >events
    trace merged.json <events
    tp 0 compare merged.json --max-peak 100 --format json
    gives '[.changes[] | [.device, .peak_bytes, .verdict]]' '[["cuda:0",100,"ok"],["cpu",50,"ok"]]'
    sed 's/"Device Type":1/"Device Type":0/' events | trace merged.json
    tp 2 compare merged.json --max-peak 100
    says "no GPU memory events"
}

# beside_an_experiment: the folders old and new each hold a job of two ranks and the experiment "a".
beside_an_experiment() {
    local folder rank
    for folder in old new; do
        peak $folder/a.json 100
        for rank in 0 1; do cycle $folder 1$rank 1 100 $rank; done
    done
}

@test "the overview does not pass a job with a file that cannot be read" {
    for unreadable in new/host_11.1700000000001 new/host_11.1700000000002 old/host_11.1700000000002; do
        rm -rf old new
        beside_an_experiment
        : >$unreadable.pt.trace.json
        tp 2 compare old new --max-increase 1%
        [ "${lines[0]}" = "Not passed: of 2 experiments, 1 not checked, 1 within the limits" ]
    done
}

@test "Markdown says why a job is not checked" {
    beside_an_experiment
    : >new/host_11.1700000000002.pt.trace.json
    tp 2 compare old new --max-increase 1% --format markdown
    [[ ${lines[0]} == "### Not passed"* ]]
    grep '^- Not checked: new/host.*11.1700000000002.pt.trace.json: .*empty' <<<"$output"
}
