#!/usr/bin/env bats
# What `time` makes of the traces and logs of different producers, and how much it prints.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

SELF='[.operators[] | select(.section == "all") | [.name, .kind, .self_ns / 1000]] | sort'

@test "each of Kineto's launch categories ties device work to its operator" {
    for pair in xpu_driver:kernel privateuse1_runtime:kernel privateuse1_driver:kernel hpu_op:kernel mtia_runtime:mtia_ccp_events; do
        {
            span cpu_op aten::mm 10 10
            span "${pair%:*}" launch 12 1 '"correlation":5'
            PID=0 span "${pair#*:}" gemm 30 7 '"correlation":5'
        } | trace t.json
        tp 0 time t.json --format json
        gives "$SELF" '[["aten::mm","cpu",10],["aten::mm","gpu",7]]'
    done
}

@test "categories have PyTorch's meanings only in its traces, wherever in the file that shows" {
    { span app main 10 100 && span Kernel syscall 20 10 && span trace parse 40 20 && span operator add 70 30; } >events
    trace other.json '"schemaVersion":"1.0.2","deviceProperties":[]' <events
    tp 0 time other.json --format json
    gives "$SELF" '[["add","cpu",30],["main","cpu",40],["parse","cpu",20],["syscall","cpu",10]]'

    seq 40000 | sed 's/.*/{"ph":"M","name":"process_labels","pid":1,"args":{"labels":"several megabytes apart &"}}/' >padding
    { cat events padding && span Operator aten::mm 200 5; } | trace pytorch.json
    tp 0 time pytorch.json --format json
    gives "$SELF" '[["(launched before the trace)","gpu",10],["add","cpu",30],["aten::mm","cpu",5]]'
}

@test "what the ranking hides gets a note" {
    {
        span user_annotation unknown 1 5
        span cuda_runtime cudaGraphLaunch 10 1 '"correlation":5'
        PID=0 span kernel gemm 30 7 '"correlation":5'
        echo '{"ph":"b","name":"load","id":1,"ts":2}'
        echo '{"ph":"e","name":"load","id":1,"ts":9}'
    } | trace t.json
    tp 0 time t.json
    says "leaves out 1 async span,"
    says "100.0% of the GPU's time lies outside any operator"
    says "the row 'unknown' has 1 span"
    tp 0 time t.json --kernels
    [[ $stderr != *"outside any operator"* ]]
}

@test "a call inside another of its name is no repeat" {
    local dims='"Input Dims":[[4]]'
    { span cpu_op aten::sum 10 1000 "$dims" && span cpu_op aten::sum 11 990 "$dims" && span cpu_op aten::sum 2000 9 "$dims"; } |
        trace t.json
    tp 0 time t.json --format json
    gives '.shapes | map([.first_calls, .first_ns, .steady_calls, .steady_ns])' '[[1,1000000,1,9000]]'
}

@test "times that cannot be added up are refused" {
    for thread in 1 2 3; do TID=$thread span cpu_op aten::mm 1 3900000000000000; done | trace t.json
    refuses "292 years" time t.json
    { echo "Vulkan Timings:" && yes "ADD: 10000 x 3000000 ms" | head -n 400; } >t.log
    refuses "292 years" time t.log
}

@test "Lightning's loops keep only the time that no phase inside them has" {
    {
        span user_annotation 'ProfilerStep#1' 10 100
        span user_annotation '[pl][profile]run_training_epoch' 10 100
        span user_annotation '[pl][profile]run_training_batch' 11 90
        span user_annotation '[pl][profile][LightningModule]M.optimizer_step' 12 85
        span user_annotation 'Optimizer.step#Adam.step' 13 80
        span user_annotation '[pl][profile][Strategy]S.training_step' 14 20
        span user_annotation inner 15 5
        span user_annotation '[pl][profile][Strategy]S.backward' 40 30
        span user_annotation 'ProfilerStep#1' 110 0
    } | trace t.json
    tp 0 time t.json --format json
    gives '[.phases[] | [(.name | sub(".*[].]"; "")), .total_ns / 1000]]' \
        '[["step",30],["backward",30],["training_step",20],["run_training_epoch",10],["run_training_batch",5],["optimizer_step",5]]'
    tp 0 time t.json --step 1
    says "several of its steps have that number"
}

@test "a pattern with a bracket that matches nothing says how to escape it" {
    { span user_annotation '[pl]step' 5 30 && span python_function 'a.py(1): f' 5 30 && memory 10 8 8; } | trace t.json
    echo '[pl]* = Lightning' >rules
    for call in "time --name" "time --within" "steps --span" "compare t.json --span" "plot --mark" "explain --skip"; do
        # shellcheck disable=SC2086 # it holds several words
        run --separate-stderr tracepeak $call '[pl]*' t.json
        says 'escape a real bracket as \['
    done
    tp 0 time t.json --rules rules
    says 'escape a real bracket as \['
    tp 0 time t.json --within '\[pl]*'
}

@test "a log is incomplete wherever it is cut, but not for lacking its last line's end" {
    printf -- 'Vulkan Timings:\nADD: 2 x 5 us = 10 us\nTotal time: 10 us.\n' >block
    local size
    size=$(wc -c <block)
    for ((length = 1; length < size - 2; length++)); do
        cat block <(head -c $length block) >cut.log
        tp 3 time cut.log
        says "cut short"
    done
    head -c -1 block >whole.log
    tp 0 time whole.log
    printf 'Vulkan Timings:\nADD: 2 x 5 ms' >old.log
    tp 0 time old.log
    for line in DONE 'INFO: finished in 3 s'; do
        cat old.log <(printf '\n%s' "$line") >whole.log
        tp 0 time whole.log
    done
    printf '\nMUL_M' >>old.log
    tp 3 time old.log

    printf '{"kind":"warm","total_s":1,"phases":[]}' >t.jsonl
    tp 0 time t.jsonl
    cat t.jsonl <(printf '\n{"kind":"tepid","total_s":1,"phases":[]}') >whole.jsonl
    tp 3 time whole.jsonl
    says "line 2 is left out"
    printf '\n{"kind":"wa' >>t.jsonl
    tp 3 time t.jsonl
}

@test "logs and rules whose lines end in CR give what they do with LF" {
    for pair in synthetic-vulkan.log:vulkan.rules synthetic-timings.jsonl:timings.rules; do
        local log=${pair%:*} rules=${pair#*:} expected
        expected=$(tracepeak time "$SAMPLES/logs/$log" --rules "$SAMPLES/logs/$rules")
        tr '\n' '\r' <"$SAMPLES/logs/$log" >"$log"
        tr '\n' '\r' <"$SAMPLES/logs/$rules" >"$rules"
        tp 0 time "$log" --rules "$rules"
        [ "$output" = "$expected" ]
    done
}

@test "the default text is brief, and --table has the rest" {
    tp 0 time "$SAMPLES/baseline/transformer.json.gz"
    [ "$(wc -l <<<"$output")" -le 60 ]
    [[ $output != *"input shape"* && $output != *"by operator in"* ]]
    tp 0 time "$SAMPLES/baseline/transformer.json.gz" --table operators
    shows "by operator in backward"
    tp 0 time "$SAMPLES"/{baseline,leaky}/transformer.json.gz --table shapes
    shows "input shape"
}

@test "beside eight runs a name stays whole, and of more there are only totals" {
    for run in 1 2 3 4 5 6 7 8 9; do span cpu_op record_param_comms_of_the_job 1 123456 | trace rank-$run.json; done
    tp 0 time rank-[1-8].json
    shows record_param_comms_of_the_job
    [ "$(wc -L <<<"$output")" -le 100 ]
    tp 0 time rank-*.json
    [ "$(grep -c '^rank-.*123.5 ms' <<<"$output")" = 9 ]
    [ "${#lines[@]}" = 12 ]
}

@test "people read (1 other), and scripts keep (1 others)" {
    { span cpu_op a 1 5 && span cpu_op b 10 1; } | trace t.json
    tp 0 time t.json --top 1
    shows "(1 other)"
    tp 0 time t.json --top 1 --format csv
    shows "(1 others)"
}

@test "a Vulkan log that is cut in its first block is incomplete" {
    printf 'Vulkan Timings:\nADD: 2 x 5 us = 10 us\n' >cut.log
    tp 3 time cut.log
    says "cut short"
}

@test "a record with Python's NaN or Infinity beside its times is read" {
    printf '%s\n' '{"kind":"warm","total_s":1,"phases":[]}' \
        '{"kind":"warm","loss":NaN,"norms":[-Infinity,"NaN"],"total_s":2,"phases":[]}' >t.jsonl
    tp 0 time t.jsonl
    shows "2.00 s"
    [ -z "$stderr" ]
    echo '{"kind":"warm","total_s":NaN,"phases":[]}' >>t.jsonl
    tp 3 time t.jsonl
    says "line 3 was the last record of its kind"
}
