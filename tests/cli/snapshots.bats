#!/usr/bin/env bats
# shellcheck disable=SC2030,SC2031 # pixels sets output in the shell that reads it
load helpers

ACTIVATIONS=009e73 PERSISTENT=3d4f66 GAP=ffd9d4
ROLES='activations=400, optimizer state=200, backward temporaries=150, (before the trace)=100, gradients=100'

# pickled FILE EXPRESSION [PROTOCOL]
pickled() {
    mkdir -p "$(dirname "$1")"
    python3 -c "import pickle, sys; sys.stdout.buffer.write(pickle.dumps($2, ${3:-4}))" >"$1"
}

# holds TABLE NAME EXPECTED: the rows that have any bytes, as NAME=MEBIBYTES.
holds() {
    gives "[.$1[] | select(.bytes > 0) | \"\(.$2)=\(.bytes / $MIB)\"] | join(\", \")" "\"$3\""
}

# mebibytes FILTER EXPECTED
mebibytes() {
    gives "[$1 | . / $MIB]" "$2"
}

unwrap() {
    output=$(tr -s '\n ' ' ' <<<"$output")
}

@test "on seeded random workloads, snapshots give the allocator's own counters" {
    limited python3 -B "$ROOT/tests/cli/snapshot_property.py" "$TRACEPEAK_BUILD/tracepeak"
}

@test "the synthetic snapshots are what their script writes" {
    python3 -B "$SYNTHETIC/synthesize_snapshots.py" made
    for sample in {fp32,mixed}/synthetic-snapshot fp32/synthetic-fragmented; do
        python3 -c 'import gzip, pickle, sys
made, kept = (pickle.load(gzip.open(path)) for path in sys.argv[1:])
sys.exit(made != kept)' {made,"$SYNTHETIC"}/"$sample.pickle.gz"
    done
}

@test "summary gives a snapshot's levels, whatever its name and however it arrives" {
    snapshot s.pickle
    cp s.pickle s.json
    gzip -k s.pickle
    for source in s.pickle s.json s.pickle.gz -; do
        tp 0 summary "$source" --format json <s.pickle.gz
        mebibytes '.devices[] | .baseline_bytes, .peak_bytes, .end_bytes' '[100,950,400]'
        gives '.devices[] | [.device, .events, .peak_time_ns, .complete]' '["cuda:0",40,15004000,true]'
        [ -z "$stderr" ]
    done
}

@test "plot draws snapshots, and one beside a trace" {
    tp 0 plot synthetic-snapshot "$SYNTHETIC"/{fp32,mixed} -o pair.png --format json
    gives '[.devices | sort_by(.peak_bytes)[].run]' '["mixed","fp32"]'
    has_curve pair.png "$BLUE"
    has_curve pair.png "$ORANGE"

    tp 0 plot "$SYNTHETIC"/fp32/synthetic-{gpu.json,snapshot.pickle}.gz --device gpu -o both.png --format json
    gives '[.devices[] | [.run, .device]]' '[["synthetic-gpu","cuda:0"],["synthetic-snapshot","cuda:0"]]'
    has_curve both.png "$BLUE"
    has_curve both.png "$ORANGE"
}

@test "explain gives a snapshot's roles, owners and phases" {
    snapshot s.pickle
    tp 0 explain s.pickle --format json
    holds roles role "$ROLES"
    holds owners owner 'lib/ops.py(7): helper=400, AddmmBackward0=250, train.py(8): step=200, (before the trace)=100'
    mebibytes '.roles[] | select(.role == "activations") | .saving_bytes' '[250]'
    gives "[.peaks[] | [.phase, .peak_bytes / $MIB]]" \
        '[["(backward)",950],["(forward and other)",750],["Optimizer.step#AdamW.step",700]]'
    tp 0 explain s.pickle --by op --format json
    mebibytes '.owners[] | select(.owner == "aten::addmm") | .bytes' '[400]'
}

@test "a top owner in an installed package brings a note, whose --skip names the caller" {
    snapshot s.pickle
    tp 0 explain s.pickle
    says "the top owner lies in the installed package lib; --skip 'lib/*'"
    tp 0 explain s.pickle --skip 'lib/*' --format json
    gives '.owners[0].owner' '"text/model.py(20): forward"'
    [ -z "$stderr" ]

    snapshot small.pickle --activations 100
    tp 0 explain small.pickle
    [ -z "$stderr" ]
}

@test "paths are shortened to what tells them apart, so that two checkouts have the same owners" {
    snapshot a.pickle --project /workspace/one
    snapshot b.pickle --project /scratch/builds/two --activations 500
    tp 0 explain a.pickle --at 12500us --skip 'lib/*' --format json
    holds owners owner \
        'text/model.py(20): forward=400, train.py(8): step=200, (before the trace)=100, vision/model.py(30): forward=50'
    tp 0 explain a.pickle b.pickle --skip 'lib/*' --format json
    gives "[.differences[] | select(.change_bytes != 0) | [.owner, .change_bytes / $MIB]]" \
        '[["text/model.py: forward",100]]'
}

@test "compiled code's blocks belong to its original line, or else to the label, or else to its caller" {
    snapshot traced.pickle --compiled traced --label encoder
    snapshot labelled.pickle --compiled untraced --label encoder
    snapshot bare.pickle --compiled untraced
    tp 0 explain traced.pickle --at 12500us --format json
    gives '.owners[0].owner' '"net.py(41): attend"'
    tp 0 explain labelled.pickle --at 12500us --format json
    holds owners owner 'encoder=400, train.py(8): step=200, (before the trace)=100, model.py(30): forward=50'
    tp 0 explain labelled.pickle --format json
    holds roles role "$ROLES"
    tp 0 explain bare.pickle --at 12500us --format json
    gives '.owners[0].owner' '"train.py(5): step"'
}

@test "a failed request is blamed on fragmentation if enough was free" {
    snapshot f.pickle --failing-request 150
    tp 0 explain f.pickle --at oom
    unwrap
    shows "It was fragmentation: enough was free for the request of 150.0 MiB, but not in one piece."
    # Each gap of 50 has only two whole pages of 20.
    shows "A replay with expandable segments runs out too"
    shows "150.0 MiB is reserved but free, in 3 gaps of at most 50.00 MiB. The device had 10.00 MiB free"
    shows "came in: serve.py(9): answer"
    tp 0 explain f.pickle --at oom --format json
    gives '.moments[].fragmented' true
    mebibytes '.moments[] | .requested_bytes, .largest_free_bytes, .inactive_split_bytes' '[150,50,150]'
    holds owners owner 'serve.py(3): cache=150'

    tp 0 explain "$SYNTHETIC/fp32/synthetic-fragmented.pickle.gz" --at oom
    shows "It was fragmentation"
}

@test "a failed request for more than was free is simply too much" {
    snapshot f.pickle --failing-request 161
    tp 0 explain f.pickle --at oom
    unwrap
    shows "It was simply too much: with all that is free in one piece, the request of 161.0 MiB would still be 1.00 MiB"
    tp 0 explain f.pickle --at oom --format json
    gives '.moments[].fragmented' false
}

# is_no_fragmentation FILE: it leaves the text of the explanation, which must not advise expandable segments.
is_no_fragmentation() {
    tp 0 explain "$1" --at oom --format json
    gives '.moments[].fragmented' false
    tp 0 explain "$1" --at oom
    unwrap
    [[ $output != *expandable_segments* && $output != *"was fragmentation"* ]]
}

@test "expandable segments are not advised if they would need a page that the device lacks" {
    snapshot f.pickle --failing-request 151
    is_no_fragmentation f.pickle
    shows "Barely enough was free for the request of 151.0 MiB, and not in one piece."
}

@test "the advice keeps the user's other settings, and names the variable that would override it" {
    snapshot f.pickle --failing-request 120 --settings 'expandable_segments:False, roundup_power2_divisions:[1:2,>:4]'
    tp 0 explain f.pickle --at oom
    unwrap
    shows "Try PYTORCH_ALLOC_CONF=roundup_power2_divisions:[1:2,>:4],expandable_segments:True, and unset PYTORCH_CUDA_"
}

@test "the private pool or the stream that has the free memory is named" {
    snapshot f.pickle --failing-request 160 --pool 2
    is_no_fragmentation f.pickle
    shows "Of that, 150.0 MiB belongs to the private pool (0, 2), which keeps it until its CUDA graph or MemPool"

    # Each of the three gaps has two whole pages, which expandable segments would give back.
    snapshot f.pickle --failing-request 120 --stream 7
    tp 0 explain f.pickle --at oom
    unwrap
    shows "It was fragmentation"
    shows "Of that, 150.0 MiB belongs to stream 0, and the request was on stream 7."
    snapshot f.pickle --failing-request 131 --stream 7
    is_no_fragmentation f.pickle
    shows "Of that, 150.0 MiB belongs to stream 0"
}

@test "a request that fails while the device has room is blamed on a limit" {
    snapshot f.pickle --failing-request 100 --beyond-fraction 1000
    is_no_fragmentation f.pickle
    shows "set_per_process_memory_fraction"
}

@test "expandable segments that are on already are not advised" {
    snapshot f.pickle --failing-request 155 --expandable
    is_no_fragmentation f.pickle
    shows "Expandable segments are on already"
}

@test "pinned memory is a device of its own, which is no GPU and leaves the steps alone" {
    snapshot s.pickle --pinned 1024
    tp 0 summary s.pickle --format json
    gives "[.devices[] | [.device, .peak_bytes / $MIB, .end_bytes / $MIB]]" '[["cuda:0",950,400],["pinned",2048,1024]]'
    [ -z "$stderr" ]
    tp 0 summary s.pickle --device gpu --format json
    gives '[.devices[].device]' '["cuda:0"]'
    tp 0 explain s.pickle --device pinned --format json
    holds owners owner 'data.py(4): collate=2048'
    tp 0 export s.pickle -o exported.json
    tp 0 summary exported.json --format json
    gives "[.devices[] | [.device, .peak_bytes / $MIB]]" '[["cuda:0",950],["pinned",2048]]'

    snapshot plain.pickle
    tp 0 steps plain.pickle --format json
    expected=$(jq -c '[.steps[] | [.step, .duration_ns, .peak_bytes]]' <<<"$output")
    tp 0 steps s.pickle --device gpu --format json
    gives '[.steps[] | [.step, .duration_ns, .peak_bytes]]' "$expected"
}

@test "limits apply to pinned memory only if --device names it" {
    snapshot plain.pickle
    snapshot pinned.pickle --pinned 1024
    tp 0 compare pinned.pickle --max-peak 1GiB
    says "limits apply to pinned only if --device names it"
    tp 1 compare pinned.pickle --max-peak 1GiB --device gpu,pinned
    tp 0 compare plain.pickle pinned.pickle --max-increase 1%
    tp 0 compare pinned.pickle plain.pickle --max-increase 1%
    tp 2 compare plain.pickle --max-peak 1GiB --device gpu,pinned
    tp 2 compare plain.pickle pinned.pickle --max-increase 1% --device gpu,pinned

    snapshot host.pickle --pinned 1024 --without device_traces
    tp 2 compare host.pickle --max-peak 3GiB
    tp 0 compare host.pickle --max-peak 3GiB --device pinned
}

@test "a trace has no layout" {
    tp 0 explain synthetic-oom "$SYNTHETIC/fp32" --device gpu --at oom --format json
    gives '.moments[] | with_entries(select(.key | test("largest_free|inactive_split|fragmented")))' \
        '{"largest_free_bytes":null,"inactive_split_bytes":null,"fragmented":null}'
    refuses "does not say where segments lie" explain synthetic-oom "$SYNTHETIC/fp32" --segments -o t.png
    [ ! -e t.png ]
}

@test "--segments draws gaps, blocks and the failed request to one scale" {
    snapshot f.pickle --failing-request 100
    tp 0 explain f.pickle --at oom --segments -o f.png
    pixels f.png "$RED"
    request=$(jq '[.columns[].heights[]] | add' <<<"$output")
    for colour in "$GAP" "$PERSISTENT"; do
        pixels f.png "$colour"
        gives "[.columns[].heights[]] | add / $request * 10 | round" 15
    done

    snapshot s.pickle
    tp 0 explain s.pickle --segments -o s.png
    pixels s.png "$ACTIVATIONS"
    gives '.columns | length > 200' true
    pixels s.png "$RED"
    gives .columns '[]'
}

@test "--segments needs a picture, and has no axes" {
    snapshot s.pickle
    refuses "give -o or --output-dir too" explain s.pickle --segments
    refuses "--segments draws no axes" explain s.pickle --segments --relative -o s.png
}

@test "each optimizer step ends a step, by its annotation or else by its stacks" {
    snapshot annotated.pickle
    snapshot bare.pickle --without external_annotations
    for file in annotated.pickle bare.pickle; do
        tp 0 steps "$file" --format json
        gives '[.steps[].step]' '["Step#1","Step#2","Step#3","Step#4"]'
        mebibytes '.steps[] | .peak_bytes, .end_bytes' '[750,400,950,400,950,400,950,400]'
        gives '.growth[].growing' false
        tp 0 summary "$file" --step 1 --format json
        mebibytes '.devices[].peak_bytes' '[750]'
    done
}

@test "the profiler's steps go first, and a leak is traced to its line" {
    snapshot s.pickle --profiler-steps --leak 10
    tp 0 steps s.pickle --format json
    gives '[.steps[].step]' '["ProfilerStep#7","ProfilerStep#8","ProfilerStep#9","ProfilerStep#10"]'
    mebibytes '.steps[].end_bytes' '[410,420,430,440]'
    gives '.growth[].growing' true
    gives "[.growers[] | [.owner, .median_growth_bytes / $MIB]]" '[["train.py(6): log",10]]'
    tp 0 summary s.pickle --step 8 --format json
    mebibytes '.devices[].peak_bytes' '[970]'
}

@test "compare holds snapshots to limits, against a snapshot or a saved summary" {
    snapshot old.pickle
    snapshot new.pickle --activations 500
    tp 0 compare old.pickle new.pickle --max-increase 100MiB
    tp 1 compare old.pickle new.pickle --max-increase 99MiB --explain --format json
    says "the peak grew by 100.0 MiB"
    gives "[.role_differences[] | select(.change_bytes != 0) | [.role, .change_bytes / $MIB]]" '[["activations",100]]'
    tp 0 compare new.pickle --max-peak 1050MiB
    tp 1 compare new.pickle --max-peak 1049MiB

    tracepeak summary old.pickle --format json >saved.json
    tp 0 compare old.pickle --reference saved.json --max-increase 0
    tp 1 compare new.pickle --reference saved.json --max-increase 10%
}

@test "compare fails a snapshot that ran out of memory" {
    snapshot old.pickle
    snapshot new.pickle --failing-request 100
    tp 1 compare old.pickle new.pickle --max-increase 1%
    tp 0 compare old.pickle new.pickle --max-increase 1% --allow-oom
}

@test "export lists a snapshot's events as CSV" {
    snapshot s.pickle
    tp 0 export s.pickle --step 2
    [ "${lines[0]}" = device,time_ns,bytes,allocated_bytes,reserved_bytes,address ]
    output=$(awk -F, "NR > 1 { printf \"%d:%d \", \$3 / $MIB, \$4 / $MIB }" <<<"$output")
    [ "$output" = '-100:300 400:700 50:750 -50:700 100:800 150:950 -150:800 -400:400 300:700 -300:400 ' ]
}

@test "an exported snapshot reads back with its levels, roles and steps" {
    snapshot s.pickle
    tp 0 export s.pickle -o s.json
    jq -e '.traceEvents | length > 40' s.json
    tp 0 summary s.json --format json
    mebibytes '.devices[] | .baseline_bytes, .peak_bytes, .end_bytes' '[100,950,400]'
    gives '.devices[].events' 40
    tp 0 explain s.json --format json
    holds roles role "$ROLES"
    tp 0 steps s.json --format json
    mebibytes '.steps[].peak_bytes' '[750,950,950,950]'
}

@test "an exported window of a snapshot reads back as that window" {
    snapshot s.pickle
    tp 0 export s.pickle --step 2 -o step.json
    tp 0 summary step.json --format json
    mebibytes '.devices[] | .baseline_bytes, .peak_bytes, .end_bytes' '[400,950,400]'
    gives '.devices[].events' 10
    tp 0 export s.pickle --around-peak 1500us -o peak.json
    tp 0 summary peak.json --format json
    mebibytes '.devices[] | .baseline_bytes, .peak_bytes, .end_bytes' '[700,950,800]'
}

@test "time refuses a snapshot" {
    snapshot s.pickle
    refuses "it is a memory snapshot, which times no operator" time s.pickle
}

@test "a folder's snapshots count where it has no trace, or when they are named" {
    snapshot run/a.pickle
    snapshot run/b.pkl --activations 500
    tp 0 summary run --format json
    gives "[.devices[] | [.experiment, .peak_bytes / $MIB]]" '[["a",950],["b",1050]]'

    peak run/a.json "$MIB"
    tp 0 summary run --format json
    gives "[.devices[] | [.experiment, .peak_bytes / $MIB]]" '[["a",1]]'
    says "passed over 2 pickles beside its traces"
    tp 0 summary a run --format json
    mebibytes '.devices[].peak_bytes' '[1]'
    tp 0 summary b run --format json
    mebibytes '.devices[].peak_bytes' '[1050]'
}

@test "other pickles in a folder are passed over, and refused when named" {
    snapshot run/a.pickle
    pickled run/labels.pkl '{"cat": [1, 2]}'
    pickled run/model.pickle 'range(3)'
    tp 0 summary run --format json
    gives '[.devices[].experiment]' '["a"]'
    says "passed over run/labels.pkl"
    says "passed over run/model.pickle"
    refuses "not of a CUDA memory snapshot" summary run/labels.pkl
}

@test "--ranks makes a folder's snapshots one job" {
    snapshot job/rank0.pickle
    snapshot job/rank1.pickle --activations 500
    tp 0 summary job
    says "--ranks makes them one job"
    tp 0 summary job --ranks --format json
    gives "[.devices[] | [.experiment, .worker, .peak_bytes / $MIB]]" '[["job","rank0",950],["job","rank1",1050]]'
    tp 1 compare job --ranks --max-peak 1000MiB
    says rank1
}

@test "subfolders of snapshots are no cycles, and the refusal names them" {
    snapshot job/iteration_10/rank0.pickle
    snapshot job/iteration_20/rank0.pickle
    pickled job/data/labels.pkl '[1]'
    refuses "name its subfolders that do: iteration_10, iteration_20" summary job
    refuses "name its subfolders that do: iteration_10, iteration_20" summary job --ranks
}

@test "a snapshot without a history has one level, with owners" {
    snapshot s.pickle --without device_traces
    tp 0 summary s.pickle --format json
    mebibytes '.devices[] | .baseline_bytes, .peak_bytes, .end_bytes' '[400,400,400]'
    gives '.devices[] | [.events, .complete]' '[0,true]'
    tp 0 explain s.pickle --format json
    says "it has no history"
    holds owners owner 'train.py(8): step=200, (before the trace)=100, AddmmBackward0=100'
    tp 0 plot s.pickle -o s.png
    has_curve s.png "$BLUE"
    tp 2 export s.pickle -o s.json
    says "no allocations or frees to export"
    [ ! -e s.json ]
}

@test "a snapshot without times has null for each, and keeps its levels, roles and steps" {
    snapshot s.pickle --without time_us
    for command in summary explain steps; do
        tp 0 "$command" s.pickle --format json
        gives '[.. | objects | to_entries[] | select(.key | endswith("_ns")) | .value] | unique' '[null]'
    done
    mebibytes '.steps[].peak_bytes' '[750,950,950,950]'
    tp 0 explain s.pickle --format json
    holds roles role "$ROLES"
    tp 0 export s.pickle
    [[ ${lines[1]} == cuda:0,,$((400 * MIB)),$((500 * MIB)),* ]]
}

@test "without times the axis counts events, and options that take a time are refused" {
    snapshot bare/s.pickle --without time_us
    snapshot timed/s.pickle
    for folder in bare timed; do
        tp 0 plot "$folder/s.pickle" -o "$folder/default.png"
        tp 0 plot "$folder/s.pickle" --x events -o "$folder/events.png"
    done
    cmp bare/{default,events}.png
    run -1 cmp timed/{default,events}.png

    refuses "it has no times" summary bare/s.pickle --from 1ms
    refuses "it has no times" explain bare/s.pickle --at 1ms
    refuses "it has no times" export bare/s.pickle --around-peak 1ms -o w.json
}

@test "a snapshot without segments is refused" {
    snapshot s.pickle --without segments
    refuses "without segments" summary s.pickle
}

@test "a history that contradicts its segments is incomplete" {
    snapshot s.pickle --stop-early 2
    tp 3 summary s.pickle --format json
    says "the history of cuda:0 does not lead to its segments: it ends at 700.0 MiB, and they hold 400.0 MiB"
    gives '.devices[].complete' false
    tp 3 compare s.pickle --max-peak 2GiB
    refuses "does not lead to its segments" summary s.pickle --strict
}

@test "a snapshot that is cut short is refused" {
    snapshot whole.pickle
    size=$(wc -c <whole.pickle)
    for kept in 100 $((size / 2)) $((size - 1)); do
        head -c "$kept" whole.pickle >cut.pickle
        refuses "cut short" summary cut.pickle
    done
    gzip <whole.pickle | head -c 600 >cut.pickle.gz
    refuses "cut short" summary cut.pickle.gz
}

@test "a pickle with code is refused by the opcode's name, and runs nothing" {
    code='{"segments": [type("Code", (), {"__reduce__": lambda self: (__import__("os").mkdir, ("ran",))})()]}'
    for case in 2:GLOBAL 4:STACK_GLOBAL; do
        pickled code.pickle "$code" "${case%:*}"
        refuses "the opcode ${case#*:} " summary code.pickle
        [ ! -e ran ]
        # Python does run it.
        python3 -c 'import pickle, sys; pickle.load(sys.stdin.buffer)' <code.pickle
        rmdir ran
    done
}

@test "with Python's frames alone, what has none is the backward pass" {
    snapshot s.pickle --stacks python
    tp 0 explain s.pickle --format json
    holds roles role "$ROLES"
    holds owners owner 'lib/ops.py(7): helper=400, (backward)=250, train.py(8): step=200, (before the trace)=100'
}

@test "with context=alloc, whose frees repeat the allocation's stack, roles are an estimate" {
    snapshot s.pickle --context alloc
    tp 0 explain s.pickle --format json
    holds owners owner 'lib/ops.py(7): helper=400, AddmmBackward0=250, train.py(8): step=200, (before the trace)=100'
    says "roles are an estimate"
    holds roles role "$ROLES"
}

@test "with context=state, only the blocks at the dump have owners" {
    snapshot s.pickle --context state
    tp 0 explain s.pickle --format json
    says "its history has no stacks"
    holds owners owner '(no user frame)=650, train.py(8): step=200, (before the trace)=100'
    tp 0 summary s.pickle
    [ -z "$stderr" ]
}

@test "the gate sets no peak against a snapshot without a history, in either direction or saved" {
    snapshot whole.pickle
    snapshot bare.pickle --without device_traces
    tracepeak summary bare.pickle --format json >bare.json
    for operands in "whole.pickle bare.pickle" "bare.pickle whole.pickle" "whole.pickle --reference bare.json"; do
        # shellcheck disable=SC2086 # several words
        tp 2 compare $operands --max-increase 500%
        says "it has no history"
    done
    tp 2 compare bare.pickle --reference bare.json --max-increase 1%
    tp 2 compare bare.pickle --max-peak 1GiB
    says "bare.pickle: it has no history"
    [[ $output != *Time* ]]
    tp 1 compare bare.pickle --max-peak 100MiB
    says "300.0 MiB over --max-peak"
}

@test "a history that has lost its start says so, if a block from then is left" {
    snapshot whole.pickle --leak 10
    tp 0 summary whole.pickle
    [ -z "$stderr" ]
    snapshot ring.pickle --leak 10 --start-late 30
    tp 0 summary ring.pickle -q
    says "its history has lost its start"
    says "either max_entries was reached, or recording was restarted"
}

@test "a file that only one run names with its folder is one owner in the differences" {
    snapshot a.pickle --activations 500
    python3 -c 'import pickle, sys
data = open("a.pickle", "rb").read().replace(b"vision/model.py", b"vision/other.py")
sys.stdout.buffer.write(data)' >b.pickle
    tp 0 explain b.pickle --skip 'lib/*' --format json
    gives '.owners[0].owner' '"model.py(20): forward"'
    tp 0 explain a.pickle b.pickle --skip 'lib/*' --format json
    gives '[.differences[] | select(.change_bytes != 0)]' '[]'
}

@test "a notebook's or a script's frames are owners, though its file has no ending" {
    snapshot a.pickle
    python3 -c 'import sys
sys.stdout.buffer.write(open("a.pickle", "rb").read().replace(b"text/model.py", b"text/cell-123"))' >b.pickle
    tp 0 explain b.pickle --skip 'lib/*' --format json
    gives '.owners[0].owner' '"cell-123(20): forward"'
}

@test "at a failure in backward, the step's activations are activations" {
    tp 0 explain synthetic-fragmented "$SYNTHETIC/fp32" --at oom
    unwrap
    [[ $output == *"The largest role is activations: 12.17 GiB"* ]]
    [[ $output != *"size of the trainable weights"* ]]
}

@test "a snapshot as JSON, in an old protocol or in the viewer's page is named, and the remedy works" {
    snapshot t.pickle
    python3 - <<'END'
import base64, json, pickle
content = open("t.pickle", "rb").read()
json.dump(pickle.loads(content), open("as.json", "w"))
for protocol in 0, 1:
    pickle.dump(pickle.loads(content), open(f"old{protocol}.pickle", "wb"), protocol)
files = json.dumps([{"name": "snapshot.pickle", "base64": base64.b64encode(content).decode()}])
open("page.html", "w").write(f"<!DOCTYPE html>\n<script>\nconst local_files = {files}\n</script>\n")
END
    refuses "a memory snapshot as JSON" summary as.json
    refuses "pickle protocol 0 or 1" summary old0.pickle
    refuses "pickle protocol 0 or 1" summary old1.pickle
    refuses "a page of PyTorch's viewer" summary page.html
    local remedy=${stderr#*\`}
    remedy=${remedy%\`}
    in_shell 0 "${remedy/FILE/page.html}"
    cmp t.pickle snapshot.pickle
}

@test "an annotation without a time costs only its own step" {
    snapshot t.pickle --profiler-steps
    python3 - <<'END'
import pickle
snapshot = pickle.load(open("t.pickle", "rb"))
del snapshot["external_annotations"][0]["time_us"]
pickle.dump(snapshot, open("t.pickle", "wb"))
END
    tp 0 steps t.pickle --format json
    says "1 annotation without a time"
    gives '[.steps[].step]' '["ProfilerStep#8","ProfilerStep#9","ProfilerStep#10"]'
}
