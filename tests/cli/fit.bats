#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # pixels sets output in the shell that reads it
load helpers

# sized FILE WEIGHTS BYTES [HEADER]: a run that keeps its weights, and then holds one more block for a moment.
sized() {
    {
        RESERVED=0 memory 10 "$2" "$2" 1
        RESERVED=0 memory 20 "$3" $(($2 + $3)) 2
        RESERVED=0 memory 30 "-$3" "$2" 2
    } | trace "$1" "${4:-}"
}

on_cpu() {
    TYPE=0 ID=-1 sized "$@"
}

peak_of() {
    tracepeak summary "$@" --format json -q | jq '.devices[0].peak_bytes'
}

@test "generated programs are predicted as they run, and planted changes are refused" {
    limited python3 -B "$ROOT/tests/cli/fit_property.py" "$TRACEPEAK_BUILD/tracepeak"
}

@test "two real recordings predict a third to the byte, and a third run is a check" {
    tp 0 fit "$SAMPLES/batch2" "$SAMPLES/batch4" --predict 16 --format json
    gives '.predictions[] | [.size, .peak_bytes, .phase, .peak_reserved_bytes]' "[16,$(peak_of "$SAMPLES/gpt"),\"(backward)\",null]"
    tp 0 fit "$SAMPLES/gpt" "$SAMPLES/batch2" "$SAMPLES/batch4" --sizes 16,2,4 --budget 1GiB
    [[ $output == "The largest batch size that fits in 1.00 GiB is 174, "* ]]
    shows "Checkpointing each Block (use_reentrant=False) would allow batch size"
    shows "batch2 and batch4 predict the peak of gpt to within 0.01%."
}

@test "the roles add up, and a line does not break between a size and its unit" {
    tp 0 fit "$SAMPLES/batch2" "$SAMPLES/batch4" --predict 256
    [ "${lines[1]}" = "  128.0 MiB, others 10.83 MiB." ]
}

@test "one real run predicts its checkpointed twin, and explain promises the same" {
    truth=$(peak_of transformer "$SAMPLES/checkpointed")
    tp 0 fit transformer "$SAMPLES/baseline" --checkpoint Block --format json
    gives ".predictions[0] | [.size, .checkpoint, (.peak_bytes - $truth | fabs < 100)]" '[null,"Block",true]'
    tp 0 explain transformer "$SAMPLES/baseline"
    shows "With each Block checkpointed (use_reentrant=False), the peak would fall by 64.57 MiB, to 32.55 MiB."
    refuses "choose one of Transformer, Embedding, Block" fit "$SAMPLES/gpt" --checkpoint Nothing
    refuses "it shows no module with a backward pass" fit "$SYNTHETIC/fp32/synthetic-snapshot.pickle.gz" --checkpoint Block
}

@test "in a window on the first step, checkpointing saves as much as later, without the optimizer's state" {
    tp 0 explain "$SAMPLES/gpt" --step 2
    shows "the peak would fall by 64.57 MiB, to 39.15 MiB."
    tp 0 explain "$SAMPLES/gpt" --step 1
    shows "the peak would fall by 64.57 MiB, to 32.10 MiB."
}

@test "the sizes are the one number in which the labels differ" {
    on_cpu gpt2-b02-seed1.json 1000 200
    on_cpu gpt2-b10-seed1.json 1000 1000
    cp gpt2-b10-seed1.json gpt2-b10-seed7.json
    tp 0 fit gpt2-b10-seed1.json gpt2-b02-seed1.json --predict 30,1 --format json
    gives '[.predictions[] | .size, .peak_bytes]' '[30,4000,1,1100]'
    refuses "cannot read the runs' sizes from the names" fit gpt2-b02-seed1.json gpt2-b10-seed7.json --predict 30
    refuses "cannot read the runs' sizes from the names" fit gpt2-b02-seed1.json gpt2-b10-seed{1,7}.json --predict 30
    refuses "no block grows from the size 1 to 7" fit gpt2-b10-seed{1,7}.json --predict 30
    refuses "--sizes has 3 sizes for 2 runs" fit gpt2-b10-seed{1,7}.json --sizes 1,2,3 --predict 30
    refuses "both have the size 2" fit gpt2-b10-seed{1,7}.json --sizes 2,2 --predict 30
    refuses "whole numbers from 1" fit gpt2-b10-seed{1,7}.json --predict 3,
}

@test "a budget gives the largest size, or exit status 1" {
    on_cpu b2.json 1000 200
    on_cpu b4.json 1000 400
    tp 0 fit b2.json b4.json --budget 2099 --format json
    gives '[.fits[] | .budget_bytes, .largest_size] + [.predictions[].peak_bytes]' '[2099,10,2000]'
    tp 1 fit b2.json b4.json --budget 1099
    [[ $output == "Not even size 1 fits in 1.07 KiB; it peaks at"* ]]
    refuses "give --budget" fit b2.json b4.json
    refuses "is one run" fit b2.json --predict 8
    refuses "is one run" fit b2.json
    tp 0 fit "$SAMPLES/gpt" --budget 104MiB
    shows "The run fits in 104.0 MiB, with a peak of 103.7 MiB"
    tp 1 fit "$SAMPLES/gpt" --budget 103MiB
}

@test "on a GPU the budget limits what is reserved" {
    sized b2.json $((3 * MIB)) $((24 * MIB))
    sized b4.json $((3 * MIB)) $((48 * MIB))
    # Eight would be allocated in 99 MiB, but the weights' segment has 20.
    tp 0 fit b2.json b4.json --budget 100MiB --format json
    gives '[.fits[].largest_size, .predictions[0].peak_reserved_bytes]' "[6,$((92 * MIB))]"
    tp 0 fit b2.json b4.json --budget 100MiB
    shows "With expandable segments, size 8 would fit"
    shows "The CUDA context"
}

@test "a job counts with the rank that is fullest at each size" {
    for size in 2 4; do
        on_cpu "b$size/rank0.json" 5000 $((size * 100)) '"distributedInfo":{"rank":0}'
        on_cpu "b$size/rank1.json" 1000 $((size * 300)) '"distributedInfo":{"rank":1}'
    done
    tp 0 fit b2 b4 --ranks --predict 10,100 --budget 16000 --format json
    gives '[.predictions[] | .run, .peak_bytes] + [.fits[].largest_size]' '["b4/rank 0",6000,"b4/rank 1",31000,50]'
    rm b2/rank1.json
    tp 2 fit b2 b4 --ranks --predict 10
    says "do not have the same ranks and devices"
}

@test "older memory is scaled too, if it gains no more than an input would" {
    for gain in 10 100; do
        for size in 2 4; do
            {
                TYPE=0 memory 20 $((size * 100)) $((5000 + size * (100 + gain)))
                TYPE=0 memory 30 -$((size * 100)) $((5000 + size * gain))
            } | trace "gain$gain/b$size.json"
        done
    done
    tp 0 fit gain10/b{2,4}.json --predict 100 --format json
    gives '.predictions[0].peak_bytes' 16000
    refuses "(before the trace) (grew otherwise)" fit gain100/b{2,4}.json --predict 100
}

@test "every cycle and every GPU of a run counts" {
    for size in 2 4; do
        for number in 1 2; do
            start=$((number * 1000))
            {
                ID=0 memory $((start + 1)) $((size * 4096)) $((size * 4096 + MIB / 2)) 1
                ID=1 memory $((start + 2)) $((size * number * 8192)) $((size * number * 8192)) 1
                ID=0 memory $((start + 3)) -$((size * 4096)) $((MIB / 2)) 1
                ID=1 memory $((start + 4)) -$((size * number * 8192)) 0 1
            } | cycle_file "b$size" 1 "$number"
        done
    done
    tp 0 fit b2 b4 --predict 8,60 --format json
    gives '[.predictions[] | .device, .peak_bytes]' "[\"cuda:0\",$((8 * 4096 + MIB / 2)),\"cuda:1\",$((60 * 16384))]"
}

@test "a higher step that only the smaller run has is refused" {
    step() {
        span user_annotation "ProfilerStep#$1" $(($1 * 100)) 90
        TYPE=0 memory $(($1 * 100 + 10)) "$2" "$2"
        TYPE=0 memory $(($1 * 100 + 20)) "-$2" 0
    }
    { step 1 200 && step 2 300; } | trace b2.json
    step 1 400 | trace b4.json
    refuses "they give 200 B for b2, whose peak is 300 B" fit b2.json b4.json --predict 8
}

@test "a last role is named, and only several are called others" {
    tp 0 fit "$SAMPLES"/batch{2,4} --predict 64 --format markdown
    shows "optimizer state 7.05 MiB, weights 3.53 MiB."
    tp 0 fit "$SAMPLES"/batch{2,4} --predict 256 --format markdown
    shows "others 10.83 MiB."
}

@test "the size is called a batch size only where the labels give it as one" {
    for labels in "llama-batch_2 llama-batch_4 Batch size" "llama-batch_size_2 llama-batch_size_4 Batch size" \
        "batch2-length2 batch2-length4 Size" "b2 b4 Size"; do
        read -r smaller larger words <<<"$labels"
        tp 0 fit "$SAMPLES"/batch{2,4} --label "$smaller" --label "$larger" --predict 16
        [[ $output == "$words 16 peaks at 103.7 MiB"* ]]
    done
}

@test "three runs need no question to check each other" {
    tp 0 fit "$SAMPLES"/{batch2,batch4,gpt} --sizes 2,4,16
    shows "Batch size 16 peaks at 103.7 MiB"
    shows "As a check, batch2 and batch4 predict the peak of gpt to within 0.01%."
}

@test "a third run that the others do not predict refuses all" {
    on_cpu b2.json 1000 200
    on_cpu b4.json 1000 400
    on_cpu b8.json 1000 1600
    refuses "they give 1.76 KiB for b8, whose peak is 2.54 KiB" fit b2.json b4.json b8.json --predict 16
}

@test "real runs of other code are refused, with the owners that differ" {
    refuses "blocks.0.attention (in one run only)" fit "$SAMPLES/batch4" "$SAMPLES/gpt-bf16" --sizes 4,16 --predict 32
    refuses "(grew otherwise)" fit "$SAMPLES/batch2" "$SAMPLES/batch4" --sizes 2,3 --predict 32
}

@test "what a run lacks is no ground for a prediction" {
    refuses "its levels lack the weights" fit transformer "$SAMPLES/baseline" --checkpoint Block --budget 1GiB
    refuses "it ran out of memory" fit "$SYNTHETIC/fp32/synthetic-fragmented.pickle.gz"
    on_cpu b2.json 1000 200
    on_cpu whole.json 1000 400
    head -c -20 whole.json >b4.json
    tp 2 fit b2.json b4.json --predict 8
    says "b4.json: it lacks a part of its events"
    echo nonsense >b8.json
    tp 2 fit b2.json whole.json b8.json --sizes 2,4,8 --predict 16
    [ -z "$output" ]
}

@test "the allocator's model is held against the recorded run" {
    snapshot run.pickle
    reserved=$(tracepeak summary run.pickle --format json | jq '.devices[0].peak_reserved_bytes')
    tp 0 fit run.pickle --format json
    gives '[.predictions[0].peak_reserved_bytes, .warnings]' "[$reserved,[]]"
    tp 0 fit "$SYNTHETIC/fp32/synthetic-gpu.json.gz" -q
    says "the model of the allocator does not reproduce this run"
}

@test "explain --at oom replays the run with expandable segments, from a trace too" {
    tp 0 export "$SYNTHETIC/fp32/synthetic-fragmented.pickle.gz" -o run.json
    for file in "$SYNTHETIC/fp32/synthetic-fragmented.pickle.gz" run.json; do
        tp 0 explain "$file" --at oom --format markdown
        shows "A replay with expandable segments gets past this request."
    done
    snapshot other-stream.pickle --failing-request 110 --stream 7
    tp 0 explain other-stream.pickle --at oom --format markdown
    shows "A replay with expandable segments gets past this request."
    snapshot other-stream.pickle --failing-request 130 --stream 7
    tp 0 explain other-stream.pickle --at oom --format markdown
    [[ $output != *"gets past"* ]]
    tp 0 explain "$SYNTHETIC/fp32/synthetic-oom.json.gz" --at oom
    [[ $output != *expandable* ]]
}

@test "the picture has the roles and the budget" {
    tp 0 fit "$SAMPLES/batch2" "$SAMPLES/batch4" --budget 200MiB -o fit.png
    has_curve fit.png "$GREEN"
    has_curve fit.png "$RED"
    refuses "only plot writes a page" fit "$SAMPLES/batch2" "$SAMPLES/batch4" --predict 8 -o fit.html
}
