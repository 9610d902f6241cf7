#!/usr/bin/env bats
# A limit passes only on what a run has seen, and the user hears why not. gate_property.py plants each loss.
# shellcheck disable=SC2154 # bats sets output and stderr
load helpers

snapshot() {
    python3 -B "$ROOT/tests/cli/synthetic_snapshot.py" "$@"
}

@test "--max-peak holds the first of a job's files too, also beside --max-increase" {
    peak rank0.json $((900 * MIB))
    peak rank1.json $((400 * MIB))
    tp 1 compare rank*.json --max-peak 500MiB
    says "rank0, cuda:0: the peak of 900.0 MiB"
    tp 1 compare rank*.json --max-peak 500MiB --max-increase 1%
    mv rank0.json before.json
    mv rank1.json fixed.json
    tp 0 compare before.json fixed.json --max-peak 500MiB --max-increase 1%
}

@test "a real CPU run without its weights passes --max-peak only with --relative" {
    tp 2 compare "$SAMPLES/baseline/transformer.json.gz" --max-peak 1GiB --format json -q
    gives '.changes[0].verdict' '"failed"'
    gives '.warnings[0] | contains("lack the weights")' true
    tp 0 compare "$SAMPLES/baseline/transformer.json.gz" --max-peak 1GiB --relative
    tp 0 compare transformer "$SAMPLES/baseline" "$SAMPLES/checkpointed" --max-increase 1% --format json -q
    gives '.changes[0] | [.verdict, .covers]' '["ok","what was allocated while recording"]'
}

@test "a refused gate says why in every format, also with -q" {
    peak t.json 5
    for format in markdown json; do
        tp 2 compare t.json absent.json --max-increase 1% --format $format -q
        shows absent.json
    done
    snapshot late.pickle --start-late 25
    for format in text markdown json; do
        tp 2 compare late.pickle --max-peak 2GiB --format $format -q
        shows "has lost its start"
        tp 2 steps t.json --max-growth 1MiB --format $format -q
        [[ $format == text || $output == *steps* ]]
    done
}

@test "a failed row names the rank that failed" {
    cycle job 10 1 900 0
    {
        PID=11 memory 1000 5 5
        PID=11 EVENT='[OutOfMemory]' memory 1001 999 5
    } | cycle_file job 11 1 1
    tp 1 compare job --max-peak 1GiB --format markdown
    shows "| rank 1 |"
}

@test "a recording that a search would leave out is gated too, or refused by name" {
    for side in old new; do peak $side/model.json $((100 * MIB)); done
    snapshot new/model.pickle
    refuses "new/model.pickle would be left out" compare old new --max-increase 1%
    tp 0 compare old new
    snapshot old/model.pickle --activations 300
    tp 1 compare old new --max-increase 1%
    rm ./*/model.pickle
    peak new/more/other.json $((900 * MIB))
    tp 1 compare new --max-peak 500MiB
    tp 0 compare model old new --max-increase 1%
}

@test "a saved summary serves another experiment's name only when one run is compared" {
    peak old/large.json $((900 * MIB))
    tracepeak summary old --format json >saved.json
    peak new/small.json $((500 * MIB))
    tp 0 compare new --reference saved.json --max-increase 1%
    peak new/large.json $((900 * MIB))
    tp 2 compare new --reference saved.json --max-increase 1%
    says "saved.json has no experiment small"
}

@test "a saved summary serves only its own cycle" {
    cycle job 10 1 900
    cycle job 10 2 100
    tracepeak summary job --cycle 1 --format json >saved.json
    tp 0 compare job --reference saved.json --cycle 1 --max-increase 0
    tp 2 compare job --reference saved.json --cycle 2 --max-increase 0
    says "saved.json holds cycle 1, and this call looks at cycle 2"
    tp 2 compare job --reference saved.json --max-increase 0
}

@test "stored files keep saying what their run lacked, and what they are of" {
    tp 2 compare "$ROOT/tests/fixtures/export-schema-1-lacks.json.gz" --max-peak 2GiB
    says "has lost its start"
    tp 0 compare "$ROOT/tests/fixtures/export-schema-1-lacks.json.gz" --max-peak 950MiB --step 2
    snapshot t.pickle
    tp 2 compare t.pickle --reference "$ROOT/tests/fixtures/summary-schema-1-window.json" --max-increase 0
    says "holds from 0ns, and"
    tp 2 compare t.pickle --reference "$ROOT/tests/fixtures/summary-schema-1-window.json" --max-increase 0 --from 0ms
    says "has lost its start"
}

@test "the cut first step of a history is not timed" {
    snapshot whole.pickle --steps 2
    snapshot late.pickle --steps 2 --start-late 9
    tp 0 compare whole.pickle late.pickle --format json
    gives '[.changes[0].speedup] | unique' '[1]'
}
