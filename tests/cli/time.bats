#!/usr/bin/env bats
load helpers

# Two steps of 100, each with forward (40) and a backward pass on its own thread (30), in microseconds.
training() {
    local t
    for step in 0 1; do
        t=$((1000 + 100 * step))
        span user_annotation "ProfilerStep#$step" $t 100
        span user_annotation forward $t 40
        span cpu_op aten::linear $((t + 5)) 30 '"Input Dims": [[2]]'
        span cpu_op aten::mm $((t + 10)) $((20 - 10 * step)) '"Input Dims": [[2]]'
        span cuda_runtime cudaLaunchKernel $((t + 12)) 2 "\"correlation\": 1$step"
        TID=7 span kernel gemm $((t + 45)) 20 "\"correlation\": 1$step"
        TID=7 span gpu_user_annotation forward $((t + 45)) 20
        TID=2 span cpu_op 'autograd::engine::evaluate_function: Mm' $((t + 50)) 30
        TID=2 span cuda_runtime cudaLaunchKernel $((t + 56)) 2 "\"correlation\": 2$step"
        TID=8 span kernel grad $((t + 55)) 15 "\"correlation\": 2$step"
    done
    TID=7 span kernel old 1001 4 '"correlation": 5'
}

@test "self time, GPU time and phases count nothing twice" {
    training | trace t.json
    tp 0 time t.json --format json
    rows() { gives "[.operators[] | select(.section == \"$1\" and .kind == \"$2\") | \"\(.name) \(.count) \(.self_ns / 1000)\"] | join(\", \")" "\"$3\""; }
    rows all cpu "ProfilerStep* 2 120, autograd::engine::evaluate_function: Mm 2 60, aten::linear 2 30, aten::mm 2 30, forward 2 20"
    rows all gpu "aten::mm 2 40, autograd::engine::evaluate_function: Mm 2 30, (launched before the trace) 1 4"
    rows forward gpu "aten::mm 2 40"
    gives '[.totals[] | select(.section == "all") | [.state, .wall_ns, .cpu_ns, .gpu_busy_ns]]' '[["cold",100000,130000,29000],["warm",100000,130000,25000]]'
    gives '[.phases[] | select(.state == "warm") | [.name, .total_ns, .share]]' '[["forward",40000,0.4],["(backward)",30000,0.3],["(unaccounted)",30000,0.3]]'
    gives '.shapes[] | select(.name == "aten::mm") | [.shapes, .first_calls, .first_ns, .steady_calls, .steady_ns]' '[1,1,20000,1,10000]'
}

@test "--kernels, --name, --device, --top and windows choose the rows" {
    training | trace t.json
    all() { gives '[.operators[] | select(.section == "all") | [.name, .self_ns / 1000]]' "$1"; }
    tp 0 time t.json --format json --kernels --device gpu --top 1
    all '[["gemm",40],["(2 others)",34]]'
    tp 0 time t.json --format json --name 'aten::m*' --name forward --step 1 --device cpu
    all '[["forward",10],["aten::mm",10]]'
    tp 0 time t.json --top 2
    shows "Biggest: ProfilerStep* (120.0 us, 46.2%)"
    [ "$(wc -L <<<"$output")" -le 100 ]
}

@test "without steps, the first of several calls is cold" {
    {
        span user_annotation load 0 10
        span user_annotation run 10 50
        span user_annotation run 60 20
        span user_annotation inner 61 5
    } | trace t.json '"schemaVersion":1'
    tp 0 time t.json --format json
    gives '[.phases[] | [.state, .name, .total_ns / 1000]]' '[["cold","run",50],["warm","run",20],["warm","load",10]]'
}

@test "another producer's spans are operators, and recursion counts once" {
    edge() { printf '{"ph":"%s","cat":"v8","name":"f","pid":1,"tid":1,"ts":%s}\n' "$@"; }
    {
        edge B 0
        edge B 2
        edge E 5
        edge E 10
        span net g 8 6
    } | trace t.json
    tp 0 time t.json --format json
    gives '[.operators[] | select(.section == "all") | [.name, .count, .self_ns, .total_ns]]' '[["f",2,8000,10000],["g",1,6000,6000]]'
}

@test "runs stand side by side with their ratio" {
    span cpu_op a 1 10 | trace old.json
    {
        span cpu_op a 1 5
        span cpu_op b 6 1
    } | trace new.json
    tp 0 time old.json new.json --format json
    gives '[.operators[] | select(.section == "all") | .ratio], [.totals[] | select(.section == "all") | .ratio]' $'[1,0.5,null]\n[1,0.6]'
    tp 0 time old.json new.json
    [[ $output =~ a\ +10.00\ us\ +5.00\ us\ +0.50x ]]
}

@test "a timings log gives its last records, by category" {
    log=$SAMPLES/logs/synthetic-timings.jsonl
    tp 0 time "$log" --rules "$SAMPLES/logs/timings.rules" --format json
    gives '[.categories[] | select(.state == "warm") | [.category, .total_ns / 1e9]]' '[["Sampling",8.75],["Input and output",1.5],["Text",1.25],["(unaccounted)",0.5]]'
    gives '[.totals[].record]' '[1,3]'
    tp 0 time "$log" --all
    shows "resolution=768x768"
    shows "Phases, warm (record 2)"
    refuses "no clock" time "$log" --step 1
    refuses "line 2 is no rule" time "$log" --rules <(printf '# a\nb=c\n')
}

@test "a bad line is reported with its number and the rest is used" {
    {
        echo '[1/3] starting'
        echo '{"kind": "warm", "total_s": oops}'
        sed 's/^/INFO /; s/$/\r/' "$SAMPLES/logs/synthetic-timings.jsonl"
    } | gzip >log
    tp 0 time - --format json <log
    says "line 2 is left out"
    gives '[.totals[].wall_ns / 1e9]' '[64,12]'
    refuses "line 2" time log --strict
    refuses "no usable timings record" time <(echo hello)
}

@test "a Vulkan log is read in all its row forms" {
    printf 'app| %s\r\n' 'Vulkan Timings:' 'ADD: 2 x 0.5 ms' 'A: b=1, (c): 3 x 1.0005 us (9 GFLOPS/s)' 'note: other output' 'MUL: many x 2 us' \
        'Vulkan Timings:' 'ADD: 4 x 1e3 us = 4.001e+03 us (1 GFLOPS/s)' 'Total time: 1 us.' 'ADD: 9 x 9 us' 'Vulkan Timings:' 'ADD: 1 x 1 us' >log
    tp 0 time log --rules <(
        echo 'a: b=1* = first = one'
        echo 'A: B=1* = first'
    ) --format json
    says "line 5 is left out"
    gives '[.operators[] | select(.section == "all") | [.name, .count, .total_ns]]' '[["ADD",7,5002000],["A: b=1, (c)",3,3002]]'
    gives '[.totals[] | [.section, .gpu_busy_ns]]' '[["all",5005002],["block 2",4001000],["first",1003002],["block 3",1000]]'
}

@test "--charts draws bars and pies where there are data" {
    training | trace t.json
    tp 0 time t.json --charts all --top 2 --dpi 72
    [ "$(cd all && echo *)" = "category_cold.png category_warm.png operators.png phases_cold.png phases_warm.png" ]
    # In each step forward takes 40 and the backward pass 30, so bars and slices are as 100 to 75.
    for chart in phases_cold phases_warm category_cold category_warm; do
        pixels all/$chart.png "$BLUE"
        forward=$(jq -e '[.columns[].heights[]] | add' <<<"$output")
        pixels all/$chart.png "$ORANGE"
        gives "[.columns[].heights[]] | add / $forward | . > 0.73 and . < 0.77" true
    done
    # The longest bars are 120 on the CPU and 40 on the GPU.
    pixels all/operators.png "$ORANGE"
    gpu=$(jq '.columns | length' <<<"$output")
    pixels all/operators.png "$BLUE"
    gives ".columns | length / $gpu | . > 2.9 and . < 3.1" true
    tp 0 time "$SAMPLES/logs/synthetic-vulkan.log" --charts few --image-format pdf
    [ "$(ls few)" = operators.pdf ]
    [ "$(head -c 4 few/operators.pdf)" = %PDF ]
    [ "$(tail -n 1 few/operators.pdf)" = %%EOF ]
}
