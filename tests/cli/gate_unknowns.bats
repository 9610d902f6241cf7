#!/usr/bin/env bats
# A limit passes only on what a run has seen, and the user hears why not. gate_property.py plants each loss.
# shellcheck disable=SC2154 # bats sets output and stderr
load helpers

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
    snapshot short.pickle --steps 2
    for format in text markdown json; do
        tp 2 compare late.pickle --max-peak 2GiB --format $format -q
        shows "has lost its start"
        tp 2 steps short.pickle --max-growth 1MiB --format $format -q
        shows "too few steps on cuda:0"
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

@test "a job in a subfolder is refused by name, and other JSON there is no recording" {
    peak runs/model.json 5
    mkdir runs/logs
    : >runs/logs/empty.jsonl
    echo '[]' >runs/logs/events.json
    echo '{"loss": NaN, "a": 1}' >runs/logs/metrics.json
    tp 0 compare runs --max-peak 1GiB
    cycle runs/job 10 1 5
    refuses "runs/job/host_10.1700000000001.pt.trace.json would be left out" compare runs --max-peak 1GiB
    rm -r runs/job
    snapshot big.pickle
    python3 -c 'import lzma, sys; sys.stdout.buffer.write(lzma.compress(sys.stdin.buffer.read()))' <big.pickle >runs/big.pickle.xz
    tp 2 compare runs --max-peak 1GiB
    says big.pickle.xz
}

@test "a named experiment's file in a subfolder is gated too" {
    peak runs/model.json 5
    peak runs/later/model.json $((9 * MIB))
    tp 1 compare model runs --max-peak 1MiB
}

@test "a saved job serves another name only for one job" {
    cycle large 10 1 900
    cycle first 11 1 100
    cycle second 12 1 800
    tracepeak summary large --format json >saved.json
    tp 0 compare second --reference saved.json --max-increase 0
    tp 2 compare first second --reference saved.json --max-increase 0
}

@test "the export of a window says that it is one, and whether its source had the weights" {
    tp 0 export "$SAMPLES/whole/transformer.json.gz" --within backward -o with.json
    tp 0 compare with.json --max-peak 1GiB --format json
    gives '.changes[0].covers' '"a window"'
    tp 0 export "$SAMPLES/baseline/transformer.json.gz" --within forward -o without.json
    tp 2 compare without.json --max-peak 1GiB
    says "lack the weights"
    tp 2 compare "$SAMPLES/whole/transformer.json.gz" with.json --max-increase 1%
    says "it is the export of a window"
    tp 0 compare "$SAMPLES/whole/transformer.json.gz" with.json --max-increase 1% --within backward
}

@test "the step after a first one counts under a window that cuts nothing, and fits in what is reserved and unused" {
    snapshot first.pickle --steps 1
    tp 1 compare first.pickle --max-peak 900MiB --from 0ms
    tp 0 summary first.pickle --format json
    tp 0 compare first.pickle --reserved --max-peak "$(jq '.devices[0].peak_reserved_bytes' <<<"$output")"
}

@test "--max-peak forgives no failed request for the reference's sake" {
    {
        EVENT='[OutOfMemory]' memory 1 999 0
        memory 2 5 5
    } | trace t.json
    tracepeak summary t.json --format json >saved.json
    tp 0 compare t.json --reference saved.json --max-increase 0
    tp 1 compare t.json --reference saved.json --max-peak 1GiB
}
