#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # pixels sets output in the shell that reads it
load helpers

# The peak is 1000: 100 older, 300 and 50 by the main thread, 500 by the backward thread, 50 from a jump.
model() {
    {
        span user_annotation 'ProfilerStep#1' 1 99
        span user_annotation train 2 30
        span python_function "train.py(${2:-10}): step" 3 20
        span python_function 'nn.Module: Linear_3' 4 18
        span python_function 'torch/nn/linear.py(5): forward' 5 16
        span python_function '<built-in method linear of type object at 0x7f01>' 6 14
        span cpu_op aten::linear 7 10
        span cpu_op aten::addmm 8 8 '"Input Dims": [[2, 3], []]'
        span cpu_op aten::empty 9 2
        TID=2 span cpu_op 'autograd::engine::evaluate_function: MmBackward0' 40 10
        TID=2 span cpu_op aten::mm 41 5
        memory 5 -20 100 99
        memory 10 "$1" $((100 + $1)) 1
        memory 17 50 $((150 + $1)) 2
        TID=2 memory 42 500 $((700 + $1)) 3
        RESERVED=2000 EVENT='[OutOfMemory]' memory 43 4000 $((700 + $1))
        memory 60 -500 $((200 + $1)) 3
    }
}

owners() {
    gives '[.owners[] | "\(.owner)=\(.bytes)"] | join(" ")' "\"$1\""
}

@test "each grouping names the owners, and the rows add up to the peak" {
    model 300 | trace t.json
    by() { tp 0 explain t.json --format json "$@"; }
    by --by op
    owners "aten::mm=500 aten::addmm=300 (before the trace)=100 (outside any operator)=50 (unaccounted)=50"
    by --by outer-op --top 2
    owners "autograd::engine::evaluate_function: MmBackward0=500 aten::linear=300 (3 others)=200"
    by --by phase
    owners "(backward)=500 train=350 (before the trace)=100 (unaccounted)=50"
    by --by module
    owners "(backward)=500 Linear=350 (before the trace)=100 (unaccounted)=50"
    by
    owners "aten::mm=500 train.py(10): step=350 (before the trace)=100 (unaccounted)=50"
    gives '[.owners[1].blocks, .owners[1].share, .moments[0].held_ns]' '[2,0.35,18000]'
    tp 0 explain t.json --format folded
    shows ';torch/nn/linear.py(5): forward;<built-in method linear of type object>;aten::linear;aten::addmm;aten::empty 300'
}

@test "a frame that holds everything comes with a hint to split it" {
    {
        span python_function 'm.py(1): f' 1 9
        span cpu_op a 2 1
        span cpu_op b 4 1
        memory 2 1 1 1
        memory 4 1 2 2
    } | trace t.json
    tp 0 explain t.json
    shows "--by module or --by op says more"
}

@test "the backward thread takes the main thread's annotation" {
    {
        model 300
        span user_annotation backward 39 20
    } | trace t.json
    tp 0 explain t.json --by phase --top 1 --format json
    owners "backward=500 (3 others)=500"
}

@test "the text has savings only at the level of the peak" {
    model 300 | trace t.json
    tp 0 explain t.json --at oom
    [[ $output == *"highest "*" saving "*"owner "*" saving "* ]]
    tp 0 explain t.json --at end
    [[ $output == *highest* && $output != *saving* ]]
    tp 0 explain t.json --at end --by op --format json
    gives '.owners[0] | [.owner, .saving_bytes]' '["aten::addmm",300]'
}

@test "a closure's passes have their own phases, also in a window and in a small export" {
    {
        span user_annotation 'Optimizer.step#Adam.step' 1 99
        span cpu_op aten::linear 10 10
        span cpu_op aten::cross_entropy_loss 20 10
        TID=2 span cpu_op 'autograd::engine::evaluate_function: MmBackward0' 40 10
        memory 15 100 100 1
        memory 25 200 300 2
        TID=2 memory 42 500 800 3
        TID=2 memory 45 -500 300 3
        memory 60 50 350 4
    } | trace t.json
    tp 0 export t.json -o small.json
    for file in t.json small.json; do
        tp 0 explain "$file" --format json
        gives '[.peaks[] | [.phase, .peak_bytes]]' \
            '[["(backward)",800],["Optimizer.step#Adam.step",350],["(forward and other)",300]]'
        tp 0 summary "$file" --within '(backward)' --format json
        gives '.devices[0].peak_bytes' 800
    done
}

@test "--at picks the moment" {
    model 300 | trace t.json '"deviceProperties":[{"id":0,"totalGlobalMem":4096}]'
    tp 0 explain t.json --by op --at 5us --format json
    owners "aten::addmm=300 (before the trace)=100"
    tp 0 explain t.json --at end --format json
    gives '[.owners[].bytes] | add' 500
    tp 0 explain t.json --at oom --format json
    gives '.moments[0] | [.requested_bytes, .allocated_bytes, .reserved_unused_bytes, .capacity_bytes]' '[4000,1000,1000,4096]'
    tp 0 explain t.json --at oom
    shows "The request for 3.91 KiB came in:"
    refuses "outside the run" explain t.json --at 1s
    peak calm.json 1
    tp 2 explain calm.json --at oom
    says "no out-of-memory event"
}

@test "--blocks lists size, age, operator and shapes" {
    model 300 | trace t.json
    tp 0 explain t.json --blocks --format json --top 2
    gives '[.blocks[] | [.bytes, .age_ns, .operator, .shapes]]' '[[500,0,"aten::mm",null],[300,32000,"aten::addmm","[[2,3],[]]"],[50,null,"(1 others)",null]]'
}

@test "differences add up to the change, and frames match without line numbers" {
    model 300 10 | trace old.json
    model 120 14 | trace new.json
    tp 0 explain old.json new.json --format json
    gives '[.differences[] | select(.change_bytes != 0) | [.owner, .bytes, .reference_bytes, .change_bytes]]' '[["train.py: step",170,350,-180]]'
    model 120 | grep -v python_function | trace bare.json
    tp 0 explain old.json bare.json
    shows "The trace of 'bare' has no Python frame names, so the next table lists the operators"
    [[ $output =~ operator\ +reference ]]
    [[ $output =~ aten::addmm\ +300\ B\ +120\ B\ +-180\ B ]]
}

@test "a module's forward has its class, and --skip takes it with or without" {
    {
        span python_function 'train.py(5): step' 1 50
        span python_function 'nn.Module: Norm_0' 2 10
        span python_function 'net.py(20): forward' 3 8
        span python_function 'nn.Module: Head_0' 20 10
        span python_function 'net.py(40): forward' 21 8
        memory 4 300 300 1
        memory 22 100 400 2
    } | trace t.json
    tp 0 explain t.json --format json
    owners "net.py(20): Norm.forward=300 net.py(40): Head.forward=100"
    tp 0 explain t.json --format folded
    shows 'nn.Module: Norm_0;net.py(20): Norm.forward 300'
    tp 0 explain t.json --skip '*: forward' --format json
    owners "train.py(5): step=400"
    tp 0 explain t.json --skip '*: Norm.forward' --format json
    owners "train.py(5): step=300 net.py(40): Head.forward=100"
    gives '[.warnings[] | tostring | select(contains("--skip"))] | length' 0
    tp 0 explain t.json --skip '*: Tail.forward' --format json
    gives '[.warnings[] | tostring | select(contains("--skip"))] | length' 1
}

@test "B/E pairs, crossing spans and reused addresses are ordinary" {
    edge() { printf '{"ph":"%s","name":"%s","pid":1,"tid":"1","ts":%s}\n' "$@"; }
    {
        edge E '' 1
        edge B outer 2
        edge B inner 2
        edge E '' 5
        edge E '' 5
        span '' first 10 10
        span '' second 15 10
        edge B open 30
        memory 3 1 1 1
        memory 5 2 3 2
        memory 16 4 7 3
        memory 22 8 15 4
        memory 31 16 29 2
    } | trace t.json
    tp 0 explain t.json --format json
    owners "open=16 second=12 inner=1"
}

@test "a span with a damaged name keeps its blocks" {
    {
        span python_function 'C:\Users\m.py(1): f("x")' 1 5
        span python_function 'torch\nn\functional.py(2): g' 2 3
        memory 3 8 8
    } | trace t.json
    tp 0 explain t.json --format json
    gives '.owners[0].owner' '"C:\\Users\\m.py(1): f(\"x\")"'
}

@test "what a trace lacks is named with the option that records it" {
    {
        span cpu_op a 1 2
        span cpu_op b 3 2
        memory 1 8 8
        memory 3 8 16
        memory 5 -8 8
        memory 6 9 17
    } | sed 's/"Addr":1,//' | trace t.json
    tp 0 explain t.json --by module --blocks --format json
    owners "(outside any operator)=9 a=8"
    says with_stack=True
    says record_shapes=True
    says "no addresses"
}

# thicknesses PNG COLOUR EXPECTED: the colour's area in each panel, at a time when the level is at its peak.
# The unit is the 100 bytes from before the trace, as the first panel draws them.
thicknesses() {
    local at_peak='.columns[] | select(.x == 1400) | .heights'
    local unit
    pixels "$1" "$GREY"
    unit=$(jq -e "${at_peak}[0]" <<<"$output")
    pixels "$1" "$2"
    gives "$at_peak | map(. / $unit | round)" "$3"
}

@test "-o draws the owners as areas in proportion" {
    model 300 | trace t.json
    tp 0 explain t.json --by op -o t.png
    # aten::addmm's block lives longest, and so lies lowest and has the first colour.
    thicknesses t.png "$BLUE" '[3]'
    thicknesses t.png "$GREEN" '[5]'
}

@test "the panels of two runs share their scale, and an owner keeps its colour" {
    # aten::mm has 500 bytes in both.
    model 300 | trace old.json
    model 800 | trace new.json
    tp 0 explain old.json new.json --by op -o two.png
    thicknesses two.png "$BLUE" '[3,8]'
    thicknesses two.png "$GREEN" '[5,5]'
}

# steps GROWTH...: a step for each, in MiB, which also has a short-lived 100 MiB.
steps() {
    local level=0 number=0 growth
    for growth; do
        number=$((number + 1))
        span user_annotation "ProfilerStep#$number" "${number}00" 100
        span user_annotation keep "${number}50" 10
        memory "${number}00" $((100 * MIB)) $(((level + 100) * MIB)) 1
        memory "${number}20" $((-100 * MIB)) $((level * MIB)) 1
        level=$((level + growth))
        ((growth == 0)) || memory "${number}55" $((growth * MIB)) $((level * MIB)) "1$number"
    done | trace t.json
}

@test "steps finds a leak and who allocated it" {
    steps 50 4 2 3 9
    tp 0 steps t.json --by phase --format json
    gives '.steps[1] | [.step, .start_time_ns, .duration_ns, ((.start_bytes, .peak_bytes, .end_bytes, .growth_bytes) / 1048576)]' '["ProfilerStep#2",100000,100000,50,150,54,4]'
    gives '.growth[0] | [.steps, .median_growth_bytes / 1048576, .net_growth_bytes / 1048576, .growing]' '[4,3,18,true]'
    gives '[.survivors[] | [.owner, .bytes / 1048576, .blocks]]' '[["keep",59,4]]'
    tp 0 steps t.json --span 'ke*'
    shows "Growing: memory rose in 4 of 4 spans"
}

@test "a leak's report opens with the verdict, and its stack is not that of warm-up" {
    for number in 1 2 3 4; do
        span user_annotation "ProfilerStep#$number" "${number}00" 100
        ((number > 1)) || span cpu_op aten::zeros_like 110 10
        ((number > 1)) || memory 115 $((50 * MIB)) $((50 * MIB)) 1
        span cpu_op aten::softmax "${number}50" 10
        memory "${number}55" "$MIB" $(((50 + number) * MIB)) "1$number"
    done | trace t.json
    tp 0 steps t.json
    [[ ${lines[1]} == "Growing: "* ]]
    shows $'never freed was allocated in:\n  aten::softmax'
    tp 0 steps t.json --format json
    gives '.survivors[0].owner' '"aten::zeros_like"'
}

@test "a recording that has enough steps is not to be made again because of a window" {
    tp 0 steps "$SAMPLES/gpt" --step 2
    says "1 step cannot show growth; look at three or more"
}

@test "warm-up is not a leak, and a leak in every second step is not healthy" {
    steps 50 0 0 0
    tp 0 steps t.json --format json
    gives '[.growth[0].growing, .survivors]' '[false,[]]'
    steps 0 4 0 4 0
    tp 0 steps t.json --format json
    gives '[.growth[0].growing, .survivors[0].blocks]' '[null,2]'
    says "only 2 of 4 steps"
}

@test "too few steps say what to record" {
    steps 1 1
    tp 0 steps t.json --format json
    gives '.growth[0].growing' null
    says "three or more"
    peak none.json 5
    tp 0 steps none.json
    says "prof.step()"
    refuses "no host span matches" steps none.json --span x
}
