#!/usr/bin/env bats
# steps --max-growth on jobs, and on traces that lack what the limit is about.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

# steady LEVEL STEP...: each of those steps rises by 8 bytes from that level, and falls back.
steady() {
    local step
    for step in "${@:2}"; do
        span user_annotation "ProfilerStep#$step" $((step * 100)) 90
        memory $((step * 100 + 10)) 8 $(($1 + 8))
        memory $((step * 100 + 20)) -8 "$1"
    done
}

@test "--max-growth refuses GPU work without GPU memory, unless --device cpu" {
    {
        TYPE=0 ID=-1 steady 0 1 2 3 4
        span kernel k 150 10
    } | trace t.json
    tp 2 steps t.json --max-growth 1MiB
    says "GPU work but no GPU memory events"
    tp 0 steps t.json --max-growth 1MiB --device cpu
    tp 0 steps t.json
}

@test "--max-growth cannot be checked on a rank that lacks the chosen devices" {
    PID=10 steady 0 1 2 3 4 | cycle_file job 10 1 0
    PID=11 TYPE=0 ID=-1 steady 0 1 2 3 4 | cycle_file job 11 1 1
    tp 0 steps job --max-growth 1MiB
    tp 2 steps job --max-growth 1MiB --device gpu
    says "host_11.1700000000001.pt.trace.json has none of the chosen devices"
}

@test "--max-growth warns of ranks that were not recorded" {
    steady 0 1 2 3 4 | trace job/host.1700000000001.pt.trace.json '"distributedInfo":{"rank":0,"world_size":4}'
    tp 0 steps job --max-growth 1MiB -q
    says "warning: job has 1 of its job's 4 ranks"
}

@test "--max-growth passes a GPU job of one step a cycle, unless its CPU matters" {
    # one_step_a_cycle FOLDER BYTES: the CPU holds so much.
    one_step_a_cycle() {
        local step
        for step in 2 4 6 8; do
            {
                steady 0 $step
                TYPE=0 ID=-1 memory $((step * 100 + 30)) "$2" "$2"
                TYPE=0 ID=-1 memory $((step * 100 + 40)) "-$2" 0
            } | cycle_file "$1" 1 $step
        done
    }
    one_step_a_cycle minor 8
    tp 0 steps minor --max-growth 0
    tp 2 steps minor --max-growth 0 --device cpu
    says "too few"
    one_step_a_cycle major $((2 * MIB))
    tp 2 steps major --max-growth 0
    says "too few"
}

@test "--max-growth counts a GPU's growth between cycles, over the steps that were skipped too" {
    # The 8 steps from 2 to 9 add 16 MiB, all of it in 4, 5 and 6.
    steady 0 1 2 3 | cycle_file job 1 1
    steady $((16 * MIB)) 7 8 9 | cycle_file job 1 2
    tp 0 steps job --max-growth $((2 * MIB))
    shows "Growing between cycles: +16.00 MiB"
    says "cuda:0 grew by 16.00 MiB between its cycles, in 3 steps"
    tp 1 steps job --max-growth $((2 * MIB - 1)) --format json
    says "it grew by 2.00 MiB a step"
    gives '[.growth[] | [.steps, .net_growth_bytes, .growing]]' '[[5,0,null]]'
}

@test "the CPU's drift between cycles is no growth" {
    TYPE=0 ID=-1 steady 0 1 2 3 | cycle_file job 1 1
    TYPE=0 ID=-1 steady $((16 * MIB)) 7 8 9 | cycle_file job 1 2
    tp 0 steps job --max-growth 0 --format json
    gives '[.warnings, .growth[].growing]' '[[],false]'
}

@test "what is freed once between two steps does not hide a leak in each" {
    for step in 1 2 3 4 5; do
        span user_annotation "ProfilerStep#$step" $((step * 100)) 50
        memory $((step * 100 + 10)) $((8 * MIB)) $(((8 * step + (step == 1) * 100) * MIB)) $step
        if [ $step = 1 ]; then memory 170 $((-100 * MIB)) $((8 * MIB)) 9; fi
    done | trace t.json
    tp 1 steps t.json --max-growth 1MiB
    says "it grew by 8.00 MiB a step"
}

@test "a leak between spans shows though a rare one comes last" {
    for place in 1 2 3 4 5 6 7 8; do
        span user_annotation "run_$((place % 4 == 0))" $((place * 100)) 50
        memory $((place * 100 + 10)) 1 $((place * MIB + 1)) 99
        memory $((place * 100 + 20)) -1 $((place * MIB)) 99
        memory $((place * 100 + 70)) "$MIB" $(((place + 1) * MIB)) $place
    done | trace t.json
    tp 1 steps t.json --span 'run_*' --max-growth 512KiB
}

@test "slack that grows in each step is no leak, and the table shows why" {
    # A block of 1024 gives way to one of 512 and one of 1024.
    snapshot s.pickle --caches 4
    tp 0 steps s.pickle --max-growth 0
    shows "asked for"
    shows "Not growing: after the first, 0 of 3 steps"
    shows "Only the bytes that were asked for count"
    tp 0 steps s.pickle --format json
    gives '[.steps[1:][] | [.growth_bytes, .requested_growth_bytes]]' '[[512,0],[512,0],[512,0]]'
    gives '[.growth[0].net_growth_bytes, .growth[0].growing, .growers, .survivors]' '[0,false,[],[]]'

    snapshot plain.pickle
    tp 0 steps plain.pickle
    [[ $output != *"asked for"* ]]
}

@test "a leak of small blocks beside slack has the same size in the verdict, the gate and its owners" {
    snapshot s.pickle --caches 4 --leak-bytes 4
    tp 1 steps s.pickle --max-growth 3 --format json
    says "it grew by 4 B a step"
    gives '.growth[0] | [.net_growth_bytes, .growing]' '[12,true]'
    gives '[.growers[] | [.owner, .net_growth_bytes]]' \
        '[["cache.py(3): split",3000],["train.py(6): log",12],["(before the trace)",-3000]]'
    gives '[.survivors[] | select(.owner == "train.py(6): log") | [.bytes, .blocks]]' '[[12,3]]'
}

@test "memory that builds up and is collected has an owner and a cost, and passes with a warning" {
    snapshot s.pickle --steps 13 --garbage 60
    tp 0 steps s.pickle
    shows "Building up"
    shows "adds 240.0 MiB"
    shows "No leak"
    shows "gc.collect()"
    tp 0 steps s.pickle --max-growth 0 --format json -q
    says "adds 240.0 MiB to the peak, and is not counted as growth"
    gives '.growth[0] | [.net_growth_bytes, .growing, .build_up_bytes / 1048576]' '[0,false,240]'
    gives '[.build_up[] | [.owner, .bytes / 1048576, .blocks]]' '[["hooks.py(12): stash",240,4]]'
}

@test "a leak beside a build-up fails at its own rate" {
    snapshot s.pickle --steps 13 --garbage 60 --leak 2
    tp 1 steps s.pickle --max-growth 1MiB --format json
    says "it grew by 2.00 MiB a step"
    gives '[.growth[0].growing, [.growers[].owner], [.build_up[].owner]]' '[true,["train.py(6): log"],["hooks.py(12): stash"]]'
}

@test "a GPU's trace that gains bytes but no blocks points to the slack that it cannot show" {
    {
        steady $((11 * MIB)) 1 2
        memory 230 $((12 * MIB)) $((23 * MIB)) 2
        memory 240 $((-11 * MIB)) $((12 * MIB)) 3
        steady $((12 * MIB)) 3 4
    } | trace replaced.json
    tp 0 steps replaced.json
    says "record a snapshot"
    {
        steady $((11 * MIB)) 1 2
        memory 230 "$MIB" $((12 * MIB)) 2
        steady $((12 * MIB)) 3 4
    } | trace added.json
    tp 0 steps added.json
    says "late warm-up"
}
