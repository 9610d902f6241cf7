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
    says "memory grew by 2.00 MiB a step"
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
    says "memory grew by 8.00 MiB a step"
}

# fed LEVEL STEP...: steps that each free the 8 MiB that were allocated just before them.
fed() {
    local step
    for step in "${@:2}"; do
        memory $((step * 100 - 10)) $((8 * MIB)) $(($1 + 8 * MIB))
        span user_annotation "ProfilerStep#$step" $((step * 100)) 50
        memory $((step * 100 + 10)) $((-8 * MIB)) "$1"
    done
}

@test "what each step frees is no loss if it was allocated between the steps" {
    fed 0 1 2 3 4 5 | trace t.json
    tp 0 steps t.json --format json
    gives '[.steps[1].growth_bytes, (.growth[] | .median_growth_bytes, .net_growth_bytes, .growing)]' "[$((-8 * MIB)),0,0,false]"
}

@test "nor is that a loss in a later cycle's first step, or growth between the cycles" {
    for cycle in 1 2 3; do
        fed 0 "$cycle"{1,2,3} | cycle_file steady 1 $cycle
        fed $((cycle * 4 * MIB)) "$cycle"{1,2,3} | cycle_file leaky 1 $cycle
    done
    tp 0 steps steady --max-growth 0 --format json
    gives '[.growth[] | .median_growth_bytes, .net_growth_bytes, .growing]' '[0,0,false]'
    tp 1 steps leaky --max-growth 0
    shows "Growing between cycles: +8.00 MiB"
}

@test "the text lists no grower that has not grown or shrunk" {
    # aten::toggle allocates in one step and frees in the next.
    for step in 1 2 3 4 5; do
        span user_annotation "ProfilerStep#$step" $((step * 100)) 100
        span cpu_op aten::keep $((step * 100 + 5)) 10
        memory $((step * 100 + 10)) "$MIB" $((step * MIB + (step == 3) * 512)) "$step"
        span cpu_op aten::toggle $((step * 100 + 25)) 10
        if [ $step = 2 ]; then memory 230 512 $((2 * MIB + 512)) 9; fi
        if [ $step = 3 ]; then memory 330 -512 $((3 * MIB)) 9; fi
    done | trace t.json
    tp 0 steps t.json --format json
    gives '[.growers[] | [.owner, .net_growth_bytes]]' "[[\"aten::keep\",$((4 * MIB))],[\"aten::toggle\",0]]"
    tp 0 steps t.json
    shows aten::keep
    [[ $output != *aten::toggle* ]]
}

@test "what a span adds is no leak if it is freed before the next" {
    tp 0 steps "$SAMPLES/baseline" --span forward --max-growth 0 --format json
    gives '[.growth[] | .growing, .net_growth_bytes]' '[false,0]'
    tp 1 steps "$SAMPLES/leaky" --span forward --max-growth 0 --format json
    gives '[.growth[] | .growing, .median_growth_bytes]' "[true,$((4 * MIB))]"
}

@test "spans that add memory cannot be judged if each cycle has only two" {
    local cycle place
    for cycle in 1 2 3; do
        for place in $((cycle * 10)) $((cycle * 10 + 1)); do
            span user_annotation forward $((place * 100)) 50
            memory $((place * 100 + 10)) 8 8
            memory $((place * 100 + 60)) -8 0
        done | cycle_file job 1 $cycle
    done
    tp 2 steps job --span forward --max-growth 0
    says "too few"
}

# start_parts LEVEL: the calls of `part` after it start from that level.
start_parts() {
    part_time=0
    part_level=$1
}

# part NAME RISE FALL: a span that allocates RISE bytes. FALL bytes are freed after it.
part() {
    part_time=$((part_time + 100))
    span user_annotation "$1" "$part_time" 50
    part_level=$((part_level + $2))
    memory $((part_time + 10)) "$2" "$part_level"
    part_level=$((part_level - $3))
    if (($3 > 0)); then memory $((part_time + 60)) "-$3" "$part_level"; fi
}

@test "a leak in the rarer of two spans fails, whether or not they are whole steps" {
    local freed
    for freed in 0 80; do
        start_parts 0
        {
            for _ in {1..10}; do part train $((freed * MIB + 8)) $((freed * MIB + 8)); done
            for _ in {1..6}; do part val $(((freed + 3) * MIB)) $((freed * MIB)); done
        } | trace t.json
        tp 1 steps t.json --span '*' --max-growth 100KiB
    done
}

@test "neither one large free nor a small last batch hides a leak in each span" {
    local size
    start_parts $((64 * MIB))
    for size in 0 0 0 64 0 0; do part work $((4 * MIB + 4096)) $((size * MIB + 4096)); done | trace free.json
    tp 1 steps free.json --span work --max-growth 3MiB
    for size in 80 80 80 80 80 20; do part forward $(((size + 4) * MIB)) $((size * MIB)); done | trace batch.json
    tp 1 steps batch.json --span forward --max-growth 3MiB
    tp 0 steps batch.json --span forward --max-growth 4MiB
}

@test "gradient accumulation is no leak under --span forward" {
    local freed
    start_parts 0
    # The gradients take 10 MiB, and the optimizer's first step keeps 20 MiB.
    for freed in 70 80 80 70 70 80 80 90 70 80 80 90 70 80 80 90; do
        part forward $((80 * MIB)) $((freed * MIB))
    done | trace t.json
    tp 0 steps t.json --span forward --max-growth 0
}

# accumulating FOLDER PERIOD WAIT ACTIVE: three cycles of a loop without a leak. Each step frees a batch that
# was loaded before it, and the gradients last for PERIOD steps.
accumulating() {
    local cycle step level
    for cycle in 0 1 2; do
        for step in $(seq $((cycle * ($3 + $4) + $3)) $(((cycle + 1) * ($3 + $4) - 1))); do
            level=$((step % $2 == 0 ? 100 * MIB : 164 * MIB))
            memory $((step * 100 + 1)) $((16 * MIB)) $((level + 16 * MIB))
            span user_annotation "ProfilerStep#$step" $((step * 100 + 5)) 90
            memory $((step * 100 + 10)) $((-16 * MIB)) "$level"
            if ((step % $2 == 0)); then memory $((step * 100 + 20)) $((64 * MIB)) $((164 * MIB)); fi
            if (((step + 1) % $2 == 0)); then memory $((step * 100 + 30)) $((-64 * MIB)) $((100 * MIB)); fi
        done | cycle_file "$1" 1 $((cycle + 1))
    done
}

@test "gradient accumulation is no leak, with whichever of its steps a cycle starts" {
    local wait
    for wait in 1 2 3 4; do
        accumulating "two$wait" 2 $wait 6
        tp 0 steps "two$wait" --max-growth 0
        accumulating "four$wait" 4 $wait 12
        tp 0 steps "four$wait" --max-growth 0
    done
}

@test "cycles that end at different steps of an accumulation do not grow between them" {
    # The gradients take 64 MiB for four steps, and the optimizer's first step keeps 128 MiB.
    level_after() { echo $((($1 % 4 == 0 ? 0 : 64 * MIB) + ($1 >= 4 ? 128 * MIB : 0))); }
    local cycle step
    for cycle in 0 1 2; do
        for step in $(seq $((cycle * 19 + 1)) $((cycle * 19 + 16))); do
            steady "$(level_after $((step - 1)))" "$step"
            if ((step % 4 < 2)); then
                memory $((step * 100 + 30)) $(($(level_after "$step") - $(level_after $((step - 1))))) "$(level_after "$step")"
            fi
        done | cycle_file job 1 $((cycle + 1))
    done
    tp 0 steps job --max-growth 0
}

@test "a leak counts in a cycle's first step, though that step frees a batch from before it" {
    local cycle step level
    for cycle in 0 1 2; do
        for step in $(seq $((cycle * 5)) $((cycle * 5 + 2))); do
            level=$((step * 1024))
            memory $((step * 100 + 1)) "$MIB" $((level + MIB))
            span user_annotation "ProfilerStep#$step" $((step * 100 + 5)) 90
            memory $((step * 100 + 10)) "-$MIB" "$level"
            memory $((step * 100 + 20)) 1024 $((level + 1024))
        done | cycle_file job 1 $((cycle + 1))
    done
    tp 0 steps job
    shows "Growing: memory rose in 8 of 8 steps."
}

# rising_in STEP...: of 100 steps, these keep 1 MiB each.
rising_in() {
    local step level=0
    for step in {0..99}; do
        steady "$level" "$step"
        if [[ " $* " == *" $step "* ]]; then
            level=$((level + MIB))
            memory $((step * 100 + 30)) "$MIB" "$level"
        fi
    done
}

@test "a leak in a few steps of a long run is growth, and a single rise is not" {
    rising_in 5 10 15 22 30 41 45 58 66 70 81 93 | trace leak.json
    tp 0 steps leak.json
    shows "Growing now and then: memory rose in 12 of 99 steps."
    shows "The mean change is +124.1 KiB a step, and the total is +12.00 MiB."
    tp 0 steps leak.json --format json
    gives '[.growth[].growing]' '[true]'
    rising_in 50 | trace once.json
    tp 0 steps once.json
    shows "Unclear: memory rose in 1 of 99 steps."
    says "find those steps with --top 0"
}

@test "the text of a long run groups the steps between its ends, and --top 0 lists each" {
    rising_in 50 51 | trace t.json
    tp 0 steps t.json
    [[ $(grep -c '^ProfilerStep#' <<<"$output") == 10 && $(grep -c '^(10 steps)' <<<"$output") == 9 ]]
    grep -q '^(10 steps) .* 0 B  *2.00 MiB  *2.00 MiB  *+2.00 MiB$' <<<"$output"
    tp 0 steps t.json --top 0
    [[ $(grep -c '^ProfilerStep#' <<<"$output") == 100 ]]
    tp 0 steps t.json --format json
    gives '.steps | length' 100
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
    shows "Not growing: memory rose in 0 of 3 steps"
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
    says "memory grew by 4 B a step"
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
    says "memory grew by 2.00 MiB a step"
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

# change MEBIBYTES ADDRESS: an event 10 microseconds after $now, from $level. It updates both.
change() {
    now=$((now + 10))
    level=$((level + $1 * MIB))
    memory "$now" $(($1 * MIB)) "$level" "$2"
}

# piles FOLDER SKIPPED LEAK: three cycles of 12 steps. Each step leaks, and keeps 20 MiB until every fourth.
piles() {
    local now level=0 step=0 cycle place old
    for cycle in 1 2 3; do
        for ((place = -$2; place < 12; place++, step++)); do
            if ((place == 0)); then : >events; fi
            now=$((step * 100))
            {
                span user_annotation "ProfilerStep#$step" "$now" 100
                if ((step > 0 && step % 4 == 0)); then for old in 1 2 3 4; do change -20 $old; done; fi
                change 20 $((step % 4 + 1))
                if (($3 > 0)); then change "$3" $((step + 10)); fi
            } >>events
        done
        cycle_file "$1" 1 $cycle <events
    done
}

@test "a leak at a site that builds up has its rate in every cycle, and between them" {
    for skipped in 4 3; do
        piles gpu$skipped $skipped 10
        tp 1 steps gpu$skipped --max-growth 9.5MiB
        says "memory grew by 10.00 MiB a step"
        shows "Growing between cycles: +$((skipped * 20)).00 MiB"
        piles healthy$skipped $skipped 0
        tp 0 steps healthy$skipped --max-growth 0
        shows "No leak"
    done
    TYPE=0 ID=-1 piles cpu 4 10
    tp 1 steps cpu --max-growth 9.5MiB
    says "memory grew by 10.00 MiB a step"
}

# forward ADDRESS: takes 4 MiB at address 1 and 8 MiB at that address, and frees the former.
forward() {
    change 4 1
    span cpu_op aten::mm $((now + 5)) 8
    change 8 "$1"
    change -4 1
}

# train: three steps that only the optimizer marks.
train() {
    now=0 level=0
    for _ in 1 2 3; do
        forward 2
        span cpu_op "autograd::engine::evaluate_function: MmBackward0" $((now + 5)) 8
        change -8 2
        span user_annotation "Optimizer.step#SGD.step" $((now + 5)) 3
    done
}

@test "validation that keeps its graphs after the last optimizer's step fails, and has an owner" {
    {
        train
        for batch in 11 12 13 14 15; do forward $batch; done
        for batch in 11 12 13 14 15; do change -8 $batch; done
    } | trace t.json
    tp 0 steps t.json
    shows "Growing after the last step: about +8.00 MiB a forward pass"
    [[ $output != *"Not growing"* ]]
    tp 1 steps t.json --max-growth 1MiB --format json
    says "memory grew by 8.00 MiB a forward pass after the last step"
    gives '[.growth[0].growing, .survivors[0].owner, .survivors[0].bytes / 1048576]' '[true,"aten::mm",40]'
    tp 0 steps t.json --max-growth 8MiB
}

@test "validation, a checkpoint and held outputs after the last optimizer's step are no growth" {
    { train && for _ in 1 2 3 4 5; do forward 2 && change -8 2; done; } | trace validation.json
    { train && for weight in {11..30}; do change 8 "$weight"; done; } | trace checkpoint.json
    { train && forward 2; } | trace held.json
    for file in validation checkpoint held; do
        tp 0 steps $file.json --max-growth 0
        shows "Not growing"
    done
}

@test "the verdict on a loop of two steps says that it compares periods" {
    now=0 level=0
    for step in 1 2 3 4 5 6 7 8; do
        span user_annotation "ProfilerStep#$step" "$now" 50
        if ((step % 2)); then change 8 1; else change -8 1 && change 2 $((step + 1)); fi
        now=$((step * 100))
    done | trace t.json
    tp 1 steps t.json --max-growth 512KiB
    shows "Growing: memory rose in 3 of 3 periods of 2 steps"
    says "memory grew by 1.00 MiB a step"
}

@test "--max-growth applies to pinned memory if a snapshot has nothing else" {
    snapshot gpu.pickle --leak 2
    python3 - <<'END'
import pickle

with open("gpu.pickle", "rb") as file:
    snapshot = pickle.load(file)
snapshot["host_segments"] = [dict(segment, device=-1) for segment in snapshot["segments"]]
snapshot["host_traces"] = snapshot["device_traces"][0]
snapshot.update(segments=[], device_traces=[[]])
with open("pinned.pickle", "wb") as file:
    pickle.dump(snapshot, file)
END
    tp 1 steps pinned.pickle --max-growth 1MiB
    says "pinned: memory grew by 2.00 MiB a step"
}
