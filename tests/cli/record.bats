#!/usr/bin/env bats
# `record` as far as it needs no PyTorch; tests/record has the rest.
# shellcheck disable=SC2016 # the dollars are those of the recorded shell
load helpers

RECORDING=$ROOT/tests/fixtures/recording-schema-1.json.gz

# A command that stands for a recorded program. It leaves a trace, and then runs its argument.
leaves_trace() {
    tp "$1" record "${@:3}" -- sh -c "cp '$RECORDING' \"\$TRACEPEAK_RECORD_FOLDER/rank0.1700000000000.pt.trace.json.gz\"; $2"
}

@test "the program keeps its input, its output and its exit status, and the summary follows" {
    leaves_trace 7 'cat; exit 7' -o out <<<"typed"
    [ "$output" = typed ]
    says "timeline"
}

@test "each recording gets a new folder, and none is written over" {
    leaves_trace 0 true
    leaves_trace 0 true
    [ "$(echo traces/*)" = "traces/run1 traces/run2" ]
    refuses "traces/run1 holds a recording" record -o traces/run1 -- touch ran
    [ ! -e ran ]
}

@test "what follows the program's name is its own, and nothing is left behind" {
    mkdir scratch
    TMPDIR=scratch tp 2 record --steps 9 printf '%s ' --steps 5 -o x
    [ "$output" = "--steps 5 -o x " ]
    says "never imported torch"
    [ -z "$(find scratch traces -mindepth 1)" ]
}

@test "a wrong call is refused" {
    refuses "name the command" record -o out
    refuses "cannot run 'train.py'" record -o out -- train.py
    refuses "1 or more" record --steps 0 -- true
    refuses '`record` has no option --format, which is for plot, summary' record --format json -- true
    [ ! -e out ]
    tp 3 record -o out -- sh -c 'exit 3'
}

@test "a signal is passed on, and one that ends the program ends tracepeak too" {
    leaves_trace 9 'trap "exit 9" TERM; (kill -TERM $PPID); for i in $(seq 100); do sleep 0.1; done' -o caught
    run -0 python3 -c 'import subprocess
print(subprocess.run(["tracepeak", "record", "--", "sh", "-c", "kill -USR1 $$"]).returncode)'
    shows "a signal"
    [ "${lines[-1]}" = "-$(kill -l USR1)" ]
    in_shell 2 "trap '' HUP; tracepeak record -- sh -c 'kill -HUP \$\$; echo ignored'"
    shows ignored
}

@test "the user's own sitecustomize runs, and sys.path is as it was" {
    mkdir site
    echo 'print("own hook")' >site/sitecustomize.py
    local program='import sys, sitecustomize; print(sys.path, sitecustomize.__file__)'
    PYTHONPATH=site tp 2 record -- python3 -B -c "$program"
    [ "$output" = "$(PYTHONPATH=site python3 -B -c "$program")" ]
    shows "own hook"
}

@test "a PyTorch that is too old or unlike any is named, and the program goes on" {
    echo '__version__ = "1.13.1+cpu"' >torch.py
    tp 2 record -- python3 -B -c 'import torch; print("went on")'
    says "PyTorch 1.13.1+cpu is too old"
    shows "went on"
    echo '__version__ = "9.0.0"' >torch.py
    tp 2 record -- python3 -B -c 'import torch; print("went on")'
    says "could not start"
    shows "went on"
}

@test "the recorder completes a GPU's levels and a collective's" {
    limited python3 -B "$ROOT/tests/cli/record_levels.py"
}

@test "a stored recording opens with its roles and layers, and its export with its roles" {
    local stated='[.roles[] | select(.role | test("^(weights|gradients|optimizer state)$")) | .highest_bytes]'
    tp 0 explain "$RECORDING" --strict --at end --format json
    gives "$stated" '[1611912,812096,805928]'
    gives '[.moments[0].by, .owners[0].owner, .owners[0].bytes]' '["layer","blocks.0.0",1052680]'
    tp 0 explain "$RECORDING" --at end --by module --format json
    gives '.owners[:2] | map(.owner)' '["(optimizer)","Linear"]'
    tp 0 export "$RECORDING" -o small.json
    tp 0 explain small.json --at end --format json
    gives "$stated" '[1611912,812096,805928]'
    tp 0 compare small.json "$RECORDING" --max-peak 1GiB --max-increase 0%
    [ -z "$stderr" ]
}

@test "recordings are lined up by step, unless one is partial or the call says otherwise" {
    tracepeak "$RECORDING" -o default.png --title t
    tracepeak "$RECORDING" -o step.png --title t --x step
    tracepeak "$RECORDING" -o time.png --title t --x time
    cmp default.png step.png
    run -1 cmp default.png time.png
    tracepeak "$RECORDING" -o default.png --step 2
    tracepeak "$RECORDING" -o step.png --step 2 --x step
    cmp default.png step.png
    gzip -dc "$RECORDING" | sed '1s/"whole": true/"whole": false/' >partial.json
    tracepeak explain partial.json -o default.png
    tracepeak explain partial.json -o time.png --x time
    cmp default.png time.png
}

@test "a recording of a later schema is refused, and a partial one passes no limit" {
    gzip -dc "$RECORDING" | sed '1s/"schema": 1/"schema": 2/' >later.json
    refuses "update tracepeak" summary later.json
    gzip -dc "$RECORDING" | sed '1s/"whole": true/"whole": false/' >partial.json
    tracepeak export partial.json -o small.json
    for file in partial.json small.json; do
        tp 2 compare "$file" --max-peak 1GiB
        says "its recording is incomplete"
    done
}

@test "--by layer takes Lightning's paths too, and says where there are none" {
    {
        span user_annotation '[pl][module]torch.nn.modules.linear.Linear: net.0' 1 10
        span cpu_op aten::addmm 2 5
        memory 3 8 8
    } | trace lightning.json
    tp 0 explain lightning.json --by layer --format json
    gives '[.owners[].owner]' '["net.0"]'
    tp 0 explain "$SAMPLES/leaky/transformer.json.gz" --by layer --format json
    says "does not give its modules' paths"
    gives '.moments[0].by' '"Python frame"'
}
