#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # pixels sets output in the shell that reads it
load helpers

ACTIVATIONS=009e73 GRADIENTS=0072b2

# training ACTIVATIONS [BASELINE [LINE]]: one step with a block of each role. Backward has a thread of its own.
# With 400 of activations, the levels above the baseline are 460 in forward, 660 in backward and 610 in the optimizer.
training() {
    local level=${2:-0}
    change() {
        level=$((level + $2))
        memory "$1" "$2" "$level" "$3"
    }
    span user_annotation 'ProfilerStep#1' 1 99
    span python_function 'train.py(5): step' 2 97
    span python_function 'nn.Module: Linear_0' 10 19
    span python_function "model.py(${3:-20}): forward" 11 17
    span python_function 'site-packages/lib/ops.py(7): helper' 12 15
    span cpu_op aten::addmm 13 13 '"Sequence number": 4'
    TID=2 span cpu_op 'autograd::engine::evaluate_function: AddmmBackward0' 40 20 '"Sequence number": 4'
    span user_annotation 'Optimizer.step#Adam.step' 70 20
    change 5 10 1
    change 14 "$1" 2
    change 16 50 3
    change 24 -50 3
    TID=2 change 42 100 4
    TID=2 change 44 150 5
    TID=2 change 54 -150 5
    TID=2 change 56 "-$1" 2
    change 72 200 6
    change 74 300 7
    change 84 -300 7
    change 95 -100 4
}

rows() {
    gives "[.$1 | join(\"=\")] | join(\", \")" "\"$2\""
}

@test "each block gets its role, and each role its highest size and its saving" {
    training 400 | trace t.json
    tp 0 explain t.json --format json
    rows 'roles[] | [.role, .bytes, .highest_bytes, .saving_bytes]' "activations=400=400=50, \
backward temporaries=150=150=50, gradients=100=100=100, persistent=10=10=10, optimizer state=0=200=0, \
forward temporaries=0=50=0, optimizer temporaries=0=300=0"
    rows 'peaks[] | [.phase, .peak_bytes, .owner]' "(backward)=660=site-packages/lib/ops.py(7): helper (backward), \
Optimizer.step#Adam.step=610=train.py(5): step, (forward and other)=460=site-packages/lib/ops.py(7): helper"
}

@test "a node's blocks keep their roles and owners where a hook has taken the node's sequence number" {
    training 400 | trace plain.json
    {
        training 400 | sed '/evaluate_function/s/"Sequence number": 4//'
        TID=2 span cpu_op aten::clamp 41 0.5
        TID=2 memory 41.1 8 418 9
        TID=2 memory 41.2 -8 410 9
        TID=2 span cpu_op 'autograd::engine::evaluate_function: MulBackward0' 41.5 0.1 '"Sequence number": 9'
        TID=2 span cpu_op AddmmBackward0 41.7 15 '"Sequence number": 4'
    } | trace hooked.json
    tp 0 explain plain.json --format json
    expected=$(jq -c '[(.roles, .peaks)[] | [.role, .highest_bytes, .owner]]' <<<"$output")
    tp 0 explain hooked.json --format json
    gives '[(.roles, .peaks)[] | [.role, .highest_bytes, .owner]]' "$expected"
}

@test "the first lines say what would lower the peak, and what stands in the way" {
    training 400 1000 | trace t.json
    tp 0 explain t.json
    output=$(head -n 10 <<<"$output" | tr -s '\n ' ' ')
    shows "The largest role is activations: 400 B"
    shows "Shrinking the activations can lower the peak by up to 50 B, to 1.57 KiB."
    shows "The peak would then be in Adam.step."
    shows "Shrinking the gradients can save more: up to 100 B, for a peak of 1.52 KiB."
    shows "is from before the trace. The gradients reach 100 B"
}

@test "the activations' saving is given where checkpointing is already in use" {
    tp 0 explain "$SAMPLES/checkpointed"
    output=$(tr -s '\n ' ' ' <<<"$output")
    shows "Shrinking the activations can lower the peak by up to 13.47 MiB, to 19.09 MiB. role"
}

@test "roles have the sizes that PyTorch gives" {
    tp 0 explain "$SAMPLES/whole/transformer.json.gz" --format json
    # shellcheck disable=SC2016 # jq's variables
    run -0 jq --slurpfile sizes "$ROOT/tests/fixtures/whole-sizes.json" \
        '[.roles[] | select($sizes[0][.role]) | .highest_bytes / $sizes[0][.role] - 1 | fabs < 0.01]' <<<"$output"
    gives . '[true,true,true,true]'
}

@test "a CPU's figures come with a note, unless the weights are in them" {
    for command in plot explain compare; do
        tp 0 "$command" "$SAMPLES"/{baseline,leaky}/transformer.json.gz
        says "weights and optimizer state"
    done
    for command in plot explain compare; do
        tp 0 "$command" "$SAMPLES"/whole/{,./}transformer.json.gz
        [[ $stderr != *weights* ]]
    done
    tp 0 explain "$SAMPLES/leaky/transformer.json.gz"
    says "weights and optimizer state"
    tp 0 explain "$SYNTHETIC/fp32/synthetic-gpu.json.gz" --device cpu
    [[ $stderr != *weights* ]]
}

@test "frozen weights are missed beside adapters, and none are beside an input's gradient or in a tiny model" {
    local recordings=$ROOT/tests/fixtures/roles
    tp 2 compare "$recordings/adapters.json.gz" --max-peak 1GiB
    says "lack the weights"
    tp 0 compare "$recordings/input_gradients.json.gz" --max-peak 1GiB
    [ -z "$stderr" ]
    tp 0 explain "$recordings/generation.json.gz"
    [ -z "$stderr" ]
}

@test "a note says that a trace shows no pass" {
    training 400 | grep -v 'autograd\|Module\|forward\|addmm' | trace bare.json
    tp 0 explain bare.json
    says "no forward or backward pass"
    training 400 | grep -v autograd | trace inference.json
    tp 0 explain inference.json
    [ -z "$stderr" ]
}

@test "no run passes on the predicted next step of a reference that is a first step alone" {
    training 400 | trace first.json
    peak same.json 860
    peak higher.json 861
    peak lower.json 660
    tp 0 compare first.json lower.json --max-increase 0 --ignore-below 0
    tp 2 compare first.json same.json --max-increase 0 --ignore-below 0
    says "first has only the first step, and its next step may peak as high as same does"
    tp 1 compare first.json higher.json --max-increase 0 --ignore-below 0
}

@test "the saved summary of a recording says whether it is a first step alone" {
    header() { echo "\"tracepeakRecording\": {\"schema\": 1, \"whole\": true, \"steps\": $1}"; }
    training 400 | trace first.json "$(header 1)"
    peak longer.json 859 "$(header 3)"
    for name in first longer; do
        tracepeak summary $name.json --format json >$name.saved
    done
    tp 0 compare first.json --reference first.saved --max-increase 0 --ignore-below 0
    tp 1 compare first.json --reference longer.saved --max-increase 0 --ignore-below 0
    tp 0 compare first.json --reference longer.saved --max-increase 1B --ignore-below 0
    [[ $stderr != *"only the first step"* ]]
    tp 2 compare longer.json --reference first.saved --max-increase 0 --ignore-below 0
    says "first has only the first step"
    tp 0 summary longer.json --from 0ms --format json
    gives '.devices[0].recorded_steps' null
    tp 0 export "$SAMPLES/gpt" --step 1 -o part.json
    tp 0 summary part.json --format json
    gives '.devices[0].recorded_steps' null
}

@test "a first step alone opens with what the next will reach, unless a window cuts it" {
    training 400 | trace t.json
    tp 0 explain t.json
    [[ ${lines[1]} == "Later steps will reach 860 B. Only the first step was recorded"* ]]
    tp 0 explain t.json --within 'Optimizer*'
    [[ $output != *"Later steps"* ]]
    tp 0 explain "$SAMPLES/whole/transformer.json.gz"
    [[ $output != *"Later steps"* ]]
}

@test "a trace without a schedule gets its steps from the optimizer, and is still timed as a whole" {
    local whole=$SAMPLES/whole/transformer.json.gz
    tp 0 steps "$whole" --format json
    gives '[[.steps[].step], .growth[0].growing]' '[["Step#1","Step#2","Step#3"],false]'
    local second_start
    second_start=$(jq '.steps[1].start_bytes' <<<"$output")
    tp 0 summary "$whole" --step 2 --format json
    gives '.devices[0].baseline_bytes' "$second_start"
    tp 0 plot "$whole" --x step -o t.png
    tp 0 time "$whole"
    [[ $output != *"Step#"* ]]
}

@test "generated programs have the roles that they were written with" {
    limited python3 -B "$ROOT/tests/cli/roles_property.py" "$TRACEPEAK_BUILD/tracepeak"
}

@test "recorded programs have the roles that PyTorch gives, also in a small export" {
    local recording file
    for recording in "$ROOT"/tests/fixtures/roles/*.json.gz; do
        tp 0 export "$recording" -o small.json
        for file in "$recording" small.json; do
            tp 0 explain "$file" --format json
            # shellcheck disable=SC2016 # jq's variables
            run -0 jq --slurpfile all "$ROOT/tests/fixtures/roles/sizes.json" --arg name "$(basename "$recording" .json.gz)" \
                '(.roles | map({(.role): .highest_bytes}) | add) as $found | $all[0][$name] | to_entries
                | map(select(($found[.key] // 0) / .value | . < 0.97 or . > 1.15) | "\($name): \(.key)")' <<<"$output"
            gives . '[]'
        done
    done
}

@test "backward's blocks go to the forward module or frame, and --skip passes over a library" {
    training 400 | trace t.json
    tp 0 explain t.json --by module --format json
    rows 'owners[] | [.owner, .bytes, .saving_bytes]' "Linear=400=50, Linear (backward)=250=150, (outside any module)=10=10"
    tp 0 explain t.json --by module --at 75us --format json
    gives '.owners[0] | [.owner, .bytes]' '["(optimizer)",500]'
    tp 0 explain t.json --skip 'lib/*' --skip 'absent/*' --format json
    rows 'owners[] | [.owner, .bytes]' "model.py(20): Linear.forward=400, model.py(20): Linear.forward (backward)=250, train.py(5): step=10"
    says "no Python frame matches --skip 'absent/*'"
}

@test "with several runs, the text opens with what changed" {
    training 400 0 20 | trace old.json
    training 100 0 25 | trace new.json
    tp 0 explain old.json new.json
    [ "${lines[0]}" = "new, cuda:0 (reference: old)" ]
    shows "It was in the backward pass, and is now in Adam.step."
}

# forwards LINE=BYTES...: a function of one name at each line, which keeps those bytes.
forwards() {
    local level=0 pair
    for pair; do
        level=$((level + ${pair#*=}))
        span python_function "model.py(${pair%=*}): forward" "${pair%=*}" 5
        memory "${pair%=*}" "${pair#*=}" "$level" "${pair%=*}"
    done
}

@test "functions of one name are paired by their lines where the file is unchanged, in stacks too" {
    forwards 10=100 50=5000 | trace old.json
    forwards 50=5000 90=300 | trace new.json
    for by in frame stack; do
        tp 0 explain old.json new.json --by "$by" --format json
        rows 'differences[] | [.owner, .change_bytes]' \
            "model.py(90): forward=300, model.py(10): forward=-100, model.py(50): forward=0"
    done
}

@test "stacks that hold nothing at the moment cost no memory" {
    skip_under_sanitizers
    {
        for depth in {1..40}; do span python_function "some/long/path/to/a/file/of/the/server.py($depth): call" 1 900000; done
        for step in 1 2 3 4; do
            span user_annotation "ProfilerStep#$step" "${step}00000" 100000
            memory "${step}00000" 8 $((step * 8)) "1$step"
        done
        seq 100002 4 499999 | awk '{ base = int($1 / 100000) * 8
            printf "{\"ph\":\"X\",\"cat\":\"user_annotation\",\"name\":\"request %d\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":2}\n", $1, $1
            event = "{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":1,\"tid\":1,\"ts\":%d,\"args\":{\"Device Type\":1,\"Device Id\":0,\"Addr\":1,\"Bytes\":%d,\"Total Allocated\":%d}}\n"
            printf event, $1, 1, base + 1
            printf event, $1 + 1, -1, base }'
    } | trace t.json
    for command in explain steps; do
        in_shell 0 "ulimit -d 150000; tracepeak $command t.json --by stack -j 1 --top 1"
    done
}

@test "a heading names the window" {
    training 400 | trace t.json
    tp 0 explain t.json --within 'Optimizer*'
    [ "${lines[0]}" = "t, cuda:0, within the first Optimizer*" ]
}

@test "an export does not join backward nodes across the end of a phase" {
    {
        span user_annotation first 10 15
        span cpu_op 'autograd::engine::evaluate_function: A' 11 5
        span cpu_op 'autograd::engine::evaluate_function: B' 17 5
        span cpu_op 'autograd::engine::evaluate_function: C' 40 5
        memory 5 8 8
    } | trace t.json
    tp 0 export t.json --format json
    gives '[.traceEvents[] | select(.cat == "cpu_op") | [.ts, .dur]]' '[[11,11],[40,5]]'
}

@test "every phase that is printed can be named in an option" {
    training 400 | trace t.json
    tp 0 summary t.json --within '(backward)' --format json
    gives '.devices[0] | [.baseline_bytes, .peak_bytes, .end_bytes]' '[410,660,110]'
    tp 0 steps t.json --span '(forward and other)' --format json
    gives '.steps[0].peak_bytes' 460
    tp 0 plot t.json --mark '(backward)' -o t.png
    pixels t.png "$MARK"
    gives '.columns | length > 200' true
}

@test "a small export keeps roles and phases, and explains a failure as the reference" {
    training 400 | trace old.json
    training $((400 + 2 * MIB)) | trace new.json
    tp 0 export old.json -o small.json
    kept='[(.roles, .owners, .peaks) | map(del(.experiment, .run))]'
    tp 0 explain old.json --by phase --format json
    expected=$(jq -c "$kept" <<<"$output")
    tp 0 explain small.json --format json
    gives "$kept" "$expected"
    tp 0 summary small.json --within '(forward and other)' --format json
    gives '.devices[0].peak_bytes' 460
    tp 1 compare small.json new.json --max-increase 1% --explain --format json
    gives '.role_differences[0] | [.role, .change_bytes]' "[\"activations\",$((2 * MIB))]"
    gives '.differences[0] | [.owner, .change_bytes]' "[\"(forward and other)\",$((2 * MIB))]"
}

@test "a stored export with a backward pass opens with its roles" {
    tp 0 explain "$ROOT/tests/fixtures/export-schema-1-roles.json.gz" --strict --format json
    rows 'roles[:3][] | [.role, .bytes]' "activations=400, backward temporaries=150, gradients=100"
}

@test "a stored export with forward passes opens with its cache" {
    tp 0 explain "$ROOT/tests/fixtures/export-schema-1-forward.json.gz" --strict --format json
    rows 'roles[:2][] | [.role, .bytes]' "cache=204800, forward temporaries=155200"
}

@test "compare --explain explains failures only, and against a summary the run alone" {
    training 400 | trace old.json
    training $((400 + 2 * MIB)) | trace new.json
    tp 0 compare old.json new.json --max-increase 3MiB --explain --format json
    gives '[.differences, .role_differences]' '[[],[]]'
    tracepeak summary old.json --format json >saved.json
    tp 1 compare new.json --reference saved.json --max-increase 1% --explain --format json
    gives '.roles[0] | [.role, .bytes]' "[\"activations\",$((400 + 2 * MIB))]"
    tp 1 compare new.json --reference saved.json --max-increase 1% --explain --format markdown
    shows "To see what grew, leave out --reference"
}

@test "options that would do nothing are refused" {
    training 400 | trace t.json
    refuses "--annotate" plot t.json --skip x
    refuses "belong to --explain" compare t.json t.json --by module
    refuses "reserved memory has none" compare t.json t.json --explain --reserved
    refuses "change only the picture" explain t.json --x step
}

@test "a cache that is replaced as it grows has a grower" {
    {
        for step in 1 2 3 4; do
            span user_annotation "ProfilerStep#$step" "${step}00" 100
            span python_function 'cache.py(3): extend' "${step}10" 20
            memory "${step}15" $((step * MIB)) $(((2 * step - 1) * MIB)) "$step"
            ((step == 1)) || memory "${step}20" $(((1 - step) * MIB)) $((step * MIB)) $((step - 1))
        done
    } | trace t.json
    tp 0 steps t.json --format json
    rows 'growers[] | [.owner, .median_growth_bytes, .net_growth_bytes]' "cache.py(3): extend=$MIB=$((3 * MIB))"
    gives .survivors '[]'
}

@test "steps shows the stack of the survivors, without the interpreter's start-up" {
    tp 0 steps "$SAMPLES/leaky/transformer.json.gz"
    shows $'was allocated in:\n  record.py(110): record\n'
    shows $'  record.py(72): train_step\n  record.py(66): remember_predictions'
    tp 0 steps "$SAMPLES/leaky/transformer.json.gz" --by stack --format json
    gives '[.survivors[].blocks]' '[3]'
}

# heights PNG COLOUR X: makes the height of the colour's area in each panel the last output.
heights() {
    pixels "$1" "$2"
    output=$(jq -c "[.columns[] | select(.x == $3) | .heights[] | select(. > 25)]" <<<"$output")
}

@test "the picture stacks roles in their colours, and Markdown links it" {
    training 400 | trace t.json
    tp 0 explain t.json --output-dir 'my pictures' --format markdown
    shows '![Memory over time](my%20pictures/t.png)'
    heights 'my pictures/t.png' "$GRADIENTS" 880
    gradients=$(jq -e '.[0]' <<<"$output")
    heights 'my pictures/t.png' "$ACTIVATIONS" 880
    gives ".[0] / $gradients | round" 4
}

@test "a large baseline does not flatten the picture, nor a large run a small one" {
    training 400 1000000 | trace based.json
    tp 0 explain based.json -o t.png
    heights t.png "$ACTIVATIONS" 880
    gives '.[0] > 250' true
    tp 0 explain based.json --relative --x step -o t.png
    heights t.png "$ACTIVATIONS" 880
    gives '.[0] > 250' true
    training 400 | trace small.json
    training 400000 | trace large.json
    tp 0 explain small.json large.json -o t.png
    heights t.png "$ACTIVATIONS" 880
    gives 'map(. > 200)' '[true,true]'
}

@test "--annotate draws the phases, and names spikes after their owners" {
    local first_phase=99d8c7
    training 400 | trace t.json
    tp 0 plot t.json -o plain.png
    pixels plain.png "$first_phase"
    gives .columns '[]'
    tp 0 plot t.json --annotate -o named.png
    pixels named.png "$first_phase"
    gives '.columns | length > 150' true
    # The name of a frame can reach the picture only as that of a spike.
    sed -i s/helper/other/ t.json
    tp 0 plot t.json --annotate -o renamed.png
    run -1 cmp named.png renamed.png
    tp 0 plot t.json --annotate --skip 'lib/*' -o skipped.png
    run -1 cmp skipped.png renamed.png
}

@test "the sweeps that run side by side give what they give in turn" {
    local by threads
    for by in role frame module stack; do
        for threads in 1 2; do
            tracepeak explain transformer "$SAMPLES/checkpointed" --by "$by" -j "$threads" -q --format json \
                -o "$threads.png" >"$threads.json"
        done
        cmp 1.json 2.json
        cmp 1.png 2.png
    done
}

@test "no spike falls between the pixels of a small picture" {
    local i
    for ((i = 0; i < 100; i++)); do
        memory $((1 + i * 10007)) 1000 1000
        memory $((2 + i * 10007)) -1000 0
    done | trace t.json
    tp 0 explain t.json --dpi 40 -o t.png
    pixels t.png ffffff
    # shellcheck disable=SC2016 # the dollars are jq's
    gives '.height as $height | [.columns[] | select((.heights | add) < $height / 2)] | length >= 100' true
}
