#!/usr/bin/env bats
# What only a GPU's runs show. The samples and the files in fixtures/h100 are real; tests/bench/fit_on_gpu.py recorded
# the latter, with --limit 5.
load helpers

H100=$ROOT/tests/fixtures/h100

# recording GPUS: the header of a recording on a GPU of 100 MiB.
recording() {
    printf '"tracepeakRecording":{"schema":1,"whole":true,"steps":1,"gpus":[%s]},' "$1"
    printf '"deviceProperties":[{"id":0,"name":"A","totalGlobalMem":%s}]' $((100 * MIB))
}

# change MICROSECOND BYTES ADDRESS: an event from $level, which it updates.
change() {
    level=$((level + $2))
    memory "$1" "$2" "$level" "$3"
}

@test "the samples' peaks are PyTorch's own, in the trace and in the snapshot" {
    for run in fp32 mixed oom; do
        expected=$(jq -c ".$run | [.max_memory_allocated, .max_memory_reserved]" "$ROOT/tests/fixtures/gpu-figures.json")
        tp 0 summary "$SAMPLES/$run"/gpu-{trace.json,snapshot.pickle}.gz --device gpu --format json
        gives '[.devices[] | [.peak_bytes, .peak_reserved_bytes]]' "[$expected,$expected]"
    done
}

@test "a real failure has the figures of PyTorch's message" {
    message=$(jq -r .oom.failure "$ROOT/tests/fixtures/gpu-figures.json")
    [[ $message =~ allocate\ ([0-9.]+\ GiB).*of\ which\ ([0-9.]+\ GiB).*memory\ ([0-9.]+\ GiB)\ is.*and\ ([0-9.]+\ GiB) ]]
    figures=("${BASH_REMATCH[@]}")
    tp 0 explain gpu-snapshot "$SAMPLES/oom" --at oom --format markdown
    shows "It was fragmentation: enough was free for the request of ${figures[1]}"
    shows "The device had ${figures[2]} free"
    shows "Out of memory with ${figures[3]}"
    shows "${figures[4]} is reserved but free"
}

@test "the logits that the failing step holds are no activations, though their operator makes many" {
    for file in "$SAMPLES"/oom/*; do
        tp 0 explain "$file" --at oom --device gpu --format json
        gives '.roles[] | select(.role == "forward temporaries") | .bytes / (64 * 2048 * 32000 * 2) * 100 | round' 100
    done
}

@test "fit finds the batch at which a real GPU first runs out of memory" {
    # In 5 GiB, batch 96 ran, and each from 97 to 109 failed. The model of the allocator lets 106 through.
    tp 0 fit "$H100"/bert{4,8}.json.gz --budget 5GiB --format json
    gives '[.fits[].largest_size, .warnings]' '[96,[]]'
}

@test "fit finds that batch also from a later step alone, which does not show where the optimizer's state lies" {
    for size in 4 8; do
        tp 0 export "$H100/bert$size.json.gz" --step 3 -o "late$size.json"
    done
    tp 0 fit late{4,8}.json --budget 5GiB --format json
    gives '.fits[].largest_size | . >= 93 and . <= 96' true
    tp 0 fit "$H100"/bert{4,8}.json.gz --step 3 --budget 5GiB --format json
    gives '.fits[].largest_size | . >= 93 and . <= 96' true
}

@test "in a window, the slack of the optimizer's state does not grow with the size" {
    tp 0 fit "$H100"/bert{4,8}.json.gz --predict 1000 --budget 1000GiB --format json
    whole=$(jq '.predictions[0].peak_bytes' <<<"$output")
    tp 0 fit "$H100"/bert{4,8}.json.gz --step 3 --predict 1000 --budget 1000GiB --format json
    gives ".predictions[0].peak_bytes / $whole - 1 | fabs < 0.001" true
}

@test "the sketch of a recording without a whole step spreads its events out" {
    {
        memory 1 "$MIB" "$MIB" 1
        for size in {2..12}; do memory $((9000 + size)) "$MIB" $((size * MIB)) "$size"; done
    } | trace t.json "$(recording '')"
    LC_ALL=C.UTF-8 tp 0 summary t.json
    [[ $output == *▃*▅*█* ]]
}

@test "the model of the allocator comes near real traces that start after a warm-up, and they fit in what they reserved" {
    for run in fp32 mixed; do
        reserved=$(jq ".$run.max_memory_reserved" "$ROOT/tests/fixtures/gpu-figures.json")
        tp 0 fit "$SAMPLES/$run/gpu-trace.json.gz" --budget "$reserved" --format json
        gives '[.predictions[].peak_reserved_bytes, .warnings]' "[$reserved,[]]"
    done
}

# two_streams FILE MIB [HEADER]: a block is freed, but the next one of its size gets a segment of its own.
two_streams() {
    level=0
    {
        RESERVED=$(($2 * MIB)) change 10 $(($2 * MIB)) $((1024 * MIB))
        RESERVED=$(($2 * MIB)) change 20 $((-$2 * MIB)) $((1024 * MIB))
        RESERVED=$((2 * $2 * MIB)) change 30 $(($2 * MIB)) $((2048 * MIB))
        RESERVED=$((2 * $2 * MIB)) change 40 $((-$2 * MIB)) $((2048 * MIB))
    } | trace "$1" "${3:-}"
}

@test "fit adds what a run reserved beyond the model, as on a second stream" {
    two_streams b1.json 200
    two_streams b2.json 400
    tp 0 fit b1.json b2.json --budget 4000MiB --format json
    gives '[.fits[].largest_size, .predictions[].peak_reserved_bytes]' "[10,$((4000 * MIB))]"
    says "predictions of reserved memory are raised by 100% to match"
    tp 1 fit b2.json --budget 700MiB --format markdown
    shows "the allocator reserves 800.0 MiB"
}

@test "fit adds nothing for a cache from before the trace, which the allocator can give back" {
    for size in 1 2; do
        two_streams "b$size.json" $((200 * size))
        sed -i "s/\"Total Reserved\":[0-9]*/\"Total Reserved\":$((3000 * MIB))/g" "b$size.json"
    done
    tp 0 fit b1.json b2.json --budget 4000MiB --format json
    gives '.fits[].largest_size' 20
    says "may be as far off"
}

@test "the budget for a profiler's traces leaves room for the CUDA context" {
    device='"deviceProperties":[{"id":0,"name":"A","totalGlobalMem":'$((16384 * MIB))'}]'
    two_streams b1.json 200 "$device"
    two_streams b2.json 400 "$device"
    tp 0 fit b1.json b2.json --format markdown
    shows "The largest size that fits in 14.70 GiB is 37"
    shows "The budget is the GPU's 16.00 GiB, less 1.00 GiB for the CUDA context and 2% to spare."
}

@test "a recording's budget is the room that PyTorch had, less a margin for a prediction" {
    tp 0 fit "$H100"/bert{4,8}.json.gz --format markdown
    shows "The largest size that fits in 4.90 GiB is"
    shows "The budget is 98% of the 5.00 GiB that PyTorch could use when bert8 was recorded."
    tp 0 summary "$H100/bert8.json.gz" --device gpu --format json
    gives '.devices[] | .headroom_bytes + .peak_reserved_bytes' $((5120 * MIB))
    tp 0 fit "$H100/bert8.json.gz"
    shows "The run fits in 5.00 GiB"
    [[ $output != *"CUDA context"* ]]
    tp 0 fit "$H100/bert8.json.gz" --budget 8GiB
    shows "The CUDA context"
}

@test "a failure in a recording says how much of the GPU there was to use" {
    {
        memory 10 "$MIB" "$MIB"
        EVENT='[OutOfMemory]' memory 20 $((50 * MIB)) "$MIB"
    } | trace t.json "$(recording "{\"id\":0,\"room\":$((40 * MIB))}")"
    tp 0 explain t.json --at oom
    shows "Only 40.00 MiB of the GPU's 100.0 MiB was available to PyTorch."
    [[ $output != *nvidia-smi* ]]
    sed -i "s/\"totalGlobalMem\":[0-9]*/\"totalGlobalMem\":$((8192 * MIB))/" t.json
    tp 0 explain t.json --at oom
    shows nvidia-smi
}

@test "a recording that used a GPU, but has no events of it, passes no limit" {
    TYPE=0 ID=-1 peak t.json 100 "$(recording "{\"id\":0,\"room\":$MIB}")"
    tp 2 compare t.json --max-peak 1GiB
    says "cudaMallocAsync"
    tp 0 compare t.json --max-peak 1GiB --device cpu
}

@test "fit sees in a trace that the segments are expandable" {
    level=0
    {
        RESERVED=$((2 * MIB)) change 5 512 512
        RESERVED=$((42 * MIB)) change 10 $((30 * MIB)) $((1024 * MIB))
        RESERVED=$((42 * MIB)) change 20 $((-30 * MIB)) $((1024 * MIB))
        RESERVED=$((62 * MIB)) change 30 $((50 * MIB)) $((1024 * MIB))
    } | trace t.json
    tp 0 fit t.json --budget 70MiB --format json
    gives '[.predictions[0].peak_reserved_bytes, .warnings]' "[$((62 * MIB)),[]]"
}

@test "gradients that take a little more in each step are no leak" {
    tp 0 steps "$H100/vit16.json.gz" --device gpu --max-growth 0 --format json
    gives '[([.steps[1:][].growth_bytes] | add > 1048576), .growth[0].net_growth_bytes, .warnings]' '[true,0,[]]'
    tp 0 steps "$H100/vit16.json.gz" --device gpu --span 'Optimizer.step*' --format json
    gives '[.steps[1:][].requested_growth_bytes]' '[0,0]'
}

@test "a small leak beside such gradients is the only grower" {
    level=0 last=0
    for step in 1 2 3; do
        size=$((4 * MIB + step * 65536))
        span user_annotation "ProfilerStep#$step" "${step}00" 100
        span cpu_op aten::mm "${step}05" 20
        [ "$last" = 0 ] || change "${step}10" "-$last" $((64 * MIB - last))
        change "${step}20" "$size" $((64 * MIB - size))
        span cpu_op aten::clone "${step}30" 20
        change "${step}40" 512 $((step * 512))
        last=$size
    done | trace t.json
    tp 0 steps t.json --format json
    gives '[.growth[0].net_growth_bytes, (.growers[] | [.owner, .net_growth_bytes])]' '[1024,["aten::clone",1024]]'
}

@test "a temporary that outgrows the size is a doubt, unless it is cuDNN's workspace" {
    for operator in exp cudnn_convolution; do
        for size in 2 4; do
            level=0 bytes=$(((size * size + size) * 8192))
            {
                change 10 $((size * 8 * MIB)) $((1024 * MIB))
                span cpu_op "aten::$operator" 20 20
                change 25 "$bytes" 512
                change 30 "-$bytes" 512
                change 50 $((size * -8 * MIB)) $((1024 * MIB))
            } | trace "$operator/b$size.json"
        done
    done
    refuses "aten::exp (grew otherwise)" fit exp/b{2,4}.json --predict 400
    tp 0 fit cudnn_convolution/b{2,4}.json --predict 400 --format json
    gives ".predictions[0].peak_bytes / $MIB | round" 3216
}

@test "a tensor that is replaced by a larger one in each step is a leak, unless it fills its gap" {
    for end in $((64 * MIB)) $((65 * MIB)); do
        level=0 last=0
        for step in 1 2 3 4; do
            size=$((4 * MIB + step * 4096))
            span user_annotation "ProfilerStep#$step" "${step}00" 100
            [ "$last" = 0 ] || change "${step}10" "-$last" $((end - last))
            change "${step}20" "$size" $((end - size))
            last=$size
        done | trace "$end.json"
    done
    tp 0 steps $((64 * MIB)).json --max-growth 0
    tp 1 steps $((65 * MIB)).json --max-growth 4095
}

@test "DDP's first buckets are no activations, though the second backward pass frees them" {
    level=0
    {
        for weight in {1..5}; do
            change "$weight" 10 "1$weight"
        done
        change 9 1000 1
        for step in 1 2 3; do
            span python_function 'nn.Module: Net_0' "${step}00" 20
            change "${step}10" 300 2
            TID=2 span cpu_op 'autograd::engine::evaluate_function: AddmmBackward0' "${step}30" 20
            TID=2 change "${step}35" -300 2
            [ "$step" != 2 ] || TID=2 change 240 -1000 1
            span user_annotation 'Optimizer.step#Adam.step' "${step}60" 20
        done
    } | trace t.json
    tp 0 explain t.json --format json
    gives '[.roles[] | [.role, .highest_bytes]]' '[["persistent",1050],["activations",300]]'
}

@test "a workspace from the first of three calls is persistent" {
    level=0
    {
        for call in 1 2 3; do
            span python_function 'nn.Module: Net_0' "${call}00" 50
            change "${call}10" 300 2
            [ "$call" != 1 ] || change 120 1000 1
            change "${call}30" -300 2
        done
    } | trace t.json
    tp 0 explain t.json --format json
    gives '[.roles[] | [.role, .highest_bytes]]' '[["persistent",1000],["forward temporaries",300]]'
}

@test "cuBLAS's workspace is persistent even if the first forward pass fails" {
    level=0
    {
        span python_function 'nn.Module: Net_0' 100 100
        for product in 1 2 3; do
            span cpu_op aten::addmm "1${product}0" 9
            change "1${product}1" 300 "$product"
            [ "$product" != 1 ] || change 115 900 7
            change "1${product}6" 50 8
            change "1${product}7" -50 8
        done
        # What another operator allocates for the product is no workspace.
        span cpu_op aten::mm 150 20
        change 151 60 4
        span cpu_op aten::clone 155 5
        change 156 40 5
        EVENT='[OutOfMemory]' memory 165 5000 "$level"
    } | trace t.json
    tp 0 export t.json -o small.json
    [ "$(grep -c '<workspace>' small.json)" = 1 ]
    for file in t.json small.json; do
        tp 0 explain "$file" --at oom --format json
        gives '[.roles[] | select(.bytes > 0) | [.role, .bytes]]' '[["activations",1000],["persistent",900]]'
    done
}

@test "a workspace is told from what shares its microsecond, and from a product's temporaries" {
    # is_persistent BYTES COMMANDS: so much of what the commands allocate is, in the trace and in its export.
    is_persistent() {
        level=0
        {
            span python_function 'nn.Module: Net_0' 100 100
            span cpu_op aten::mm 110 19
            eval "$2"
            EVENT='[OutOfMemory]' memory 165 5000 "$level"
        } | trace t.json
        tp 0 export t.json -o small.json
        for file in t.json small.json; do
            tp 0 explain "$file" --at oom --format json
            gives '[.roles[] | select(.role == "persistent") | .bytes] | add // 0' "$1"
        done
    }
    is_persistent 900 'change 111 300 1; change 111 900 2'
    is_persistent 900 'change 111 300 1; change 115 900 2; TID=2 change 115 500 3'
    is_persistent 900 'change 111 900 1; change 111 900 2'
    is_persistent 1000 'change 111 300 1; change 115 900 2; change 115 100 3'
    tp 0 explain small.json --by stack
    [[ $output != *"<workspace>"* ]]
    is_persistent 0 'span cpu_op aten::relu 105 5; change 110 40 2; change 112 300 1'
    is_persistent 0 'change 111 300 1; span cpu_op aten::clone 113 2; change 115 40 2'
    is_persistent 0 'change 111 40 2; change 112 300 1; change 113 -40 2'
}

@test "the step after a first one starts with the workspace of the backward pass, under any limit" {
    for workspace in 8 32; do
        level=0
        {
            change 10 $((10 << 20)) 1
            span python_function 'nn.Module: Net_0' 100 100
            change 111 $((100 << 20)) 2
            change 120 $((200 << 20)) 3
            change 125 -$((200 << 20)) 3
            span cpu_op 'autograd::engine::evaluate_function: MmBackward0' 210 40
            span cpu_op aten::mm 220 9
            change 221 $((10 << 20)) 4
            change 225 $((workspace << 20)) 5
            change 240 -$((100 << 20)) 2
            span user_annotation 'Optimizer.step#Adam.step' 300 50
            change 310 $((20 << 20)) 6
            span user_annotation 'Optimizer.zero_grad#Adam.zero_grad' 355 10
            change 360 -$((10 << 20)) 4
        } | trace "$workspace.json"
    done
    tp 0 compare 32.json --max-peak 362MiB
    tp 1 compare 32.json --max-peak 361MiB
    tp 1 compare 8.json 32.json --max-increase 1%
    shows "24.00 MiB"
    tp 1 compare 8.json 32.json --max-increase 1% --max-peak 100GiB
    shows "24.00 MiB"
}

@test "a workspace that a new stream gets in the last step is persistent, like the first" {
    level=0
    {
        for step in 1 2 3; do
            span user_annotation "ProfilerStep#$step" "${step}00" 99
            span python_function 'nn.Module: Net_0' "${step}05" 20
            span cpu_op aten::addmm "${step}10" 9
            change "${step}11" 300 9
            [ "$step" = 2 ] || change "${step}15" 900 "$step"
            span cpu_op 'autograd::engine::evaluate_function: AddmmBackward0' "${step}40" 9
            change "${step}45" -300 9
        done
    } | trace t.json
    tp 0 explain t.json --format json
    gives '[.roles[] | select(.bytes > 0) | [.role, .bytes]]' '[["persistent",1800],["activations",300]]'
}

@test "a workspace that an optimizer's constructor takes leaves the rest of its blocks state" {
    level=0
    {
        span python_function 'torch/optim/shampoo.py(20): __init__' 10 80
        span cpu_op aten::mm 20 9
        change 21 100 1
        change 25 900 2
        change 40 200 3
        for step in 1 2 3; do
            span python_function 'nn.Module: Net_0' "${step}05" 20
            change "${step}11" 50 9
            span cpu_op 'autograd::engine::evaluate_function: AddmmBackward0' "${step}40" 9
            change "${step}45" -50 9
        done
    } | trace t.json
    tp 0 export t.json -o small.json
    for file in t.json small.json; do
        tp 0 explain "$file" --at end --format json
        gives '[.roles[] | select(.bytes > 0) | [.role, .bytes]]' '[["persistent",900],["optimizer state",300]]'
    done
}

@test "gradients that are as large as the workspace stay gradients" {
    level=0
    {
        for step in 1 2 3; do
            span user_annotation "ProfilerStep#$step" "${step}00" 99
            span cpu_op 'autograd::engine::evaluate_function: MmBackward0' "${step}10" 60
            for layer in 2 3 4 5 6; do
                [ "$step" = 1 ] || change "${step}0$layer" -900 "$layer"
            done
            for layer in 2 3 4 5 6; do
                span cpu_op aten::mm "$step${layer}0" 9
                change "$step${layer}1" 900 "$layer"
                [ "$step$layer" != 12 ] || change 125 900 1
            done
        done
    } | trace t.json
    tp 0 explain t.json --at end --format json
    gives '[.roles[] | select(.bytes > 0) | [.role, .bytes]]' '[["gradients",4500],["persistent",900]]'
}
