#!/usr/bin/env bats
# `record` on real programs. PYTHON must have PyTorch; tests/cli/record.bats has the tests that need none.
load ../cli/helpers

PROGRAMS=$ROOT/tests/record/programs.py
export PYTHONDONTWRITEBYTECODE=1

# record STATUS PROGRAM [OPTION...]: records one of programs.py into the folder `run`.
record() {
    rm -rf run
    tp "$1" record -o run "${@:3}" -- "$PYTHON" "$PROGRAMS" "$2"
}

# has_true_roles STEPS: in each worker, to the byte.
has_true_roles() {
    tp 0 explain run --format json
    # shellcheck disable=SC2016 # jq's variables
    run -0 jq --slurpfile sizes sizes.json '[.roles | group_by(.run)[] | map({(.role): .highest_bytes}) | add
        | . as $found | $sizes[0] | with_entries(select(.value != ($found[.key] // 0)))] | unique' <<<"$output"
    gives . '[{}]'
    tp 0 explain run
    [[ $output != *"Later steps"* ]]
    tp 0 steps run --format json
    gives '[.steps | map(select(.device == "cpu")) | group_by(.run)[] | length] | unique' "[$1]"
    gives '[.growth[].growing] | unique' '[false]'
}

# behaves_the_same PROGRAM: its output is that of a run without the recorder, and so are its messages.
behaves_the_same() {
    "$PYTHON" "$PROGRAMS" "$1" >expected 2>expected-messages
    record 0 "$1"
    [ "$output" = "$(cat expected)" ]
    # shellcheck disable=SC2154 # bats sets stderr
    [ "$(sed '/^run$/,$d; /^tracepeak: wrote/d' <<<"$stderr")" = "$(cat expected-messages)" ]
}

peak_of_run() {
    tracepeak summary run --format json | jq -c '[.devices[] | [.device, .peak_bytes]]'
}

@test "three steps are recorded with their roles, and the program goes on as it would have" {
    behaves_the_same plain
    says "with 3 steps"
    says "timeline"
    has_true_roles 3
    [ "$(find run -type f | wc -l)" = 1 ]
    gzip -dc run/* | jq -e '.traceEvents | length > 1000'
    tp 0 compare run --max-peak 1GiB --strict
    [ -z "$stderr" ]
}

@test "the peak is the one that PyTorch's profiler gives" {
    record 0 plain --steps 5
    PYTHONPATH=$ROOT/tests/record "$PYTHON" -c 'import programs, torch
torch.set_num_threads(1)
with torch.profiler.profile(profile_memory=True) as profiler:
    programs.plain()
profiler.export_chrome_trace("own.json")'
    [ "$(peak_of_run)" = "$(jq -c '[["cpu", ([.traceEvents[].args."Total Allocated"?] | max)]]' own.json)" ]
}

@test "roles are facts however the optimizer runs" {
    for program in two_optimizers accumulation closure optimizer_in_backward resumed compiled_step compiled_fused_step \
        compiled_without_autograd compiled_within_step late_optimizer; do
        record 0 "$program"
        has_true_roles 3
    done
}

@test "weights count in the level however they were loaded, and only while they live" {
    record 0 plain
    expected=$(peak_of_run)
    for program in loaded_on_a_thread mapped replaced_model; do
        record 0 "$program"
        has_true_roles 3
        [ "$(peak_of_run)" = "$expected" ]
    done
}

@test "layers have the model's own paths, with their weights and state" {
    record 0 two_models
    tp 0 explain run --at end --format json
    # A layer of 256 by 256 has two weights, their gradients, and two moments and a counter for each.
    gives '.owners | map({(.owner): .bytes}) | add | [.["blocks.0.0"], .["Net#2.blocks.0.0"], .["größe \"1\""]]' \
        "[$((4 * 263168 + 8)),263168,263168]"
}

@test "without an optimizer a step is a call of the model" {
    record 0 inference
    has_true_roles 32
    record 0 own_optimizer
    has_true_roles 32
    record 0 parts_of_a_model --steps 3 --exit
    [ "${lines[-1]}" = "step 3" ]
    record 0 only_tensors
    [ "$(peak_of_run)" = '[["cpu",12000000]]' ]
}

@test "a step waits for each optimizer, but not for ever" {
    record 0 gan
    has_true_roles 3
    record 0 idle_optimizer
    says "has not stepped"
    says "with 16 steps"
}

@test "a recording predicts checkpointing, whatever its layers take and return" {
    for program in returned_masks detached_outputs keyword_inputs wrapped_inputs unsaved_ending parallel_branches \
        dropout_and_mean kept_maps kept_features kept_last kept_saved_outputs kept_outputs_with_statistics thin_residuals \
        upsampled cached dropped_heads dropped_views heads_saved_by_the_loss views_saved_by_the_loss \
        copies_in_the_loss copies_saved_by_the_loss copies_saved_after_each_layer copies_saved_by_the_next_layer \
        copy_as_target clipped_in_hooks only_inputs_saved nothing_saved; do
        CHECKPOINT=1 record 0 "$program"
        truth=$(peak_of_run | jq '.[0][1]')
        record 0 "$program"
        tp 0 fit run --checkpoint Layer --format json
        gives ".predictions[0].peak_bytes / $truth | if . > 0.995 and . < 1.02 then 1 else . end" 1
        [[ $program = returned_masks || $program = thin_residuals ]] || continue
        # The profiler's own trace has no inputs either, so they are guessed.
        gzip -dc run/* | grep -v '"\[input\]\|"\[dropped\]' >guessed.json
        tp 0 fit guessed.json --checkpoint Layer --format json
        gives ".predictions[0].peak_bytes / $truth | if . > 0.995 and . < 1.02 then 1 else . end" 1
    done
    record 0 odd_arguments
    has_true_roles 3
}

@test "a retained graph does not collect the recorder's hooks" {
    record 0 copies_in_a_retained_graph
    [ "$output" = "hooks of others: 1" ]
}

@test "a graph that another thread frees does not crash the program, and is no leak" {
    record 0 freed_by_a_thread --steps 30
    says "with 30 steps"
    # One graph has 2.5 MiB, and the weights have 0.3.
    tp 0 summary run --format json
    gives '.devices[0].peak_bytes < 4 * 1048576' true
    TORCH_CPP_LOG_LEVEL=INFO record 0 freed_by_a_thread
    [[ $stderr != *"C10 alloc"* ]]
}

@test "what another thread frees is found before the first step too, and is told from an equal block that leaks" {
    record 0 handed_to_a_thread --steps 5
    tp 0 steps run --by op --format json
    gives '[.steps[].end_bytes / 1048576 | floor]' '[1,2,3,4,5]'
    gives '[.survivors[] | select(.bytes >= 1048576) | .owner]' '["aten::full"]'
    [ "$(find run -type f | wc -l)" = 1 ]
}

@test "a first step alone predicts the next, however zero_grad is called" {
    for program in kept_gradients kept_by_the_model zeroed_after_forward; do
        for size in 2 4; do
            SIZE=$size record 0 "$program" --steps 1
            rm -rf "size$size" && mv run "size$size"
        done
        SIZE=4 record 0 "$program"
        truth=$(peak_of_run | jq '.[0][1]')
        tp 0 fit size2 size4 --predict 4 --format json
        gives ".predictions[0].peak_bytes / $truth | if . > 0.999 and . < 1.001 then 1 else . end" 1
        tp 1 compare size4 --max-peak $((truth * 999 / 1000))
        tp 0 compare size4 --max-peak $((truth * 1001 / 1000))
    done
}

@test "a leak is found" {
    record 0 leak --steps 4
    tp 1 steps run --max-growth 0 --format json
    gives '.growers[0].median_growth_bytes' "$MIB"
}

@test "the compiler gets the same graphs, and attention keeps its fast path" {
    behaves_the_same compiled
    shows "def forward"
    has_true_roles 3
    behaves_the_same compiled_with_backward
    behaves_the_same copies_with_compiled_backward
    behaves_the_same traced
    behaves_the_same fused_attention
    gzip -dc run/* | grep -c _transformer_encoder_layer_fwd
}

@test "each rank leaves a trace, and its launcher none" {
    tp 0 record -o run -- "$PYTHON" -m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 "$PROGRAMS" distributed
    [ "$(find run -type f | wc -l)" = 2 ]
    has_true_roles 3
    tp 0 explain run --format json
    gives '[.roles[] | select(.role == "persistent") | .bytes >= 805928]' '[true,true]'
    tp 0 summary run --format json
    gives '[[.devices[].rank], ([.devices[].peak_bytes] | max - min < 1024)]' '[[0,1],true]'
}

@test "forked workers are recorded without their parent's memory, and a loader's workers not at all" {
    record 0 plain
    expected=$(peak_of_run | jq -c '. + .')
    record 0 forked
    [ "$(peak_of_run)" = "$expected" ]
    record 0 loader_workers
    [ "$(grep -c "workers profiled: False" <<<"$output")" = 2 ]
    [ "$(find run -type f | wc -l)" = 1 ]
}

# Makes the folder `site`, with which Python seems to run on a machine that has a GPU.
feign_gpu() {
    mkdir site
    echo 'import os; exists = os.path.exists; os.path.exists = lambda path: path == "/dev/nvidiactl" or exists(path)' \
        >site/sitecustomize.py
}

@test "beside a GPU the profiler waits for the model" {
    feign_gpu
    PYTHONPATH=site record 0 beside_a_gpu
    shows "profiled before the model: False"
    has_true_roles 3
}

@test "beside a GPU a forked child drops the profiler without stopping it, and exits with its own status" {
    feign_gpu
    PYTHONPATH=site record 0 forks_in_a_step
    shows "child profiled: False"
    shows "child's status: 7"
    [ "$(find run -type f | wc -l)" = 1 ]
}

@test "a GPU's room is the least that any step had, within the process's limit" {
    for fraction_and_room in 1:750 0.5:500; do
        FRACTION=${fraction_and_room%:*} record 0 on_a_feigned_gpu
        run -0 zcat run/*.gz
        gives .tracepeakRecording.gpus "[{\"id\":1,\"room\":${fraction_and_room#*:}}]"
    done
}

@test "an exception or Ctrl-C leaves a trace that passes no limit" {
    record 1 crash
    says ZeroDivisionError
    tp 2 compare run --max-peak 1GiB
    says "its recording is incomplete"
    record 130 interrupted
    says KeyboardInterrupt
    tp 0 explain run --at end --format json
    gives '[.roles[].role] | contains(["weights", "optimizer state", "activations"])' true
}

@test "a failed request is explained" {
    record 1 out_of_memory
    tp 0 explain run --at oom --format json
    gives '[.moments[0].requested_bytes, (.roles[] | select(.role == "activations") | .bytes > 600000)]' "[$((1 << 48)),true]"
    tp 1 compare run --max-peak 1GiB
}

@test "--exit ends the program without running its clean-up" {
    record 0 saves_at_the_end --steps 2 --exit
    [ "${#lines[@]}" = 1 ]
    [ ! -e checkpoint ]
    says "with 2 steps"
    record 0 starts_its_peer --exit
    says "rank 1  cpu"
}

@test "what cannot be recorded gets a message, and the program runs to its end" {
    record 2 own_profiler
    says "a profiler of its own"
    shows "own events: True"
    record 2 other_thread
    says "another thread"
    shows "step 5"
    record 0 endless_call
    says "after 1,000 calls of modules"
    record 2 folder_vanishes
    says "the recording failed"
    shows "step 5"
}
