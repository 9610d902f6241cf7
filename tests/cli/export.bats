#!/usr/bin/env bats
load helpers

@test "CSV has every memory event in order" {
    {
        RESERVED=64 memory 2.5 -8 0 -7
        EVENT='[OutOfMemory]' memory 2 99 8
        TYPE=0 memory 1.25 4 4 | sed 's/"Addr":1,//'
        memory 1 8 8 -7
    } | trace t.json
    tp 0 export t.json
    [ "$output" = "device,time_ns,bytes,allocated_bytes,reserved_bytes,address
cuda:0,0,8,8,0,-7
cpu,250,4,4,0,
cuda:0,1500,-8,0,64,-7" ]
}

@test "a small trace reads back to the same figures" {
    figures() {
        tp 0 "$@" --label x --format json
        jq -eS 'del(.warnings, .devices[]?.trace_events)' <<<"$output"
    }
    # same_figures ORIGINAL EXPORTED ARGUMENT...
    same_figures() {
        figures "${@:3}" "$1" >original
        figures "${@:3}" "$2" >exported
        diff original exported
    }
    for sample in "$SAMPLES"/{leaky/transformer,oom/gpu-trace}.json.gz "$SYNTHETIC/fp32/synthetic-oom.json.gz"; do
        tp 0 export "$sample" -o "${sample##*/}"
        same_figures "$sample" "${sample##*/}" summary
        same_figures "$sample" "${sample##*/}" steps --by phase
    done
    run -0 zcat synthetic-oom.json.gz
    gives '[.traceEvents[] | .cat // .name] | unique' '["cpu memory","cpu_instant_event","cuda:0 memory","user_annotation"]'
}

@test "a window keeps every event that overlaps it, as valid JSON" {
    edge() { printf '{"ph":"%s","name":"pair","pid":1,"tid":2,"ts":%s}\n' "$@"; }
    {
        echo '{"ph":"M","name":"process_name","pid":1,"args":{"name":"a b"}}'
        span cpu_op early 1 9
        span cpu_op 'bare "quote"' 1 50 '"n": N/A'
        span kernel 'k \" x' 48 1 '"grid": [1, 2]'
        span cpu_op late 56 1
        edge B 2
        edge E 90
        memory 1 1 1
        memory 50 8 9
        memory 70 -8 1
    } | trace t.json
    tp 0 export <(cat t.json) --around-peak 5us -o peak.json
    run -0 cat peak.json
    gives '[.traceEvents[] | select(.ph != "C") | .ph + " " + .name]' '["B pair","M process_name","X bare \"quote\"","X k \" x","i [memory]","E pair"]'
    gives '[.traceEvents[3].args, [.traceEvents[] | select(.ph == "C") | [.ts, .args.allocated]]]' '[{"grid":[1,2]},[[45,1],[50,9]]]'
    tp 0 summary peak.json --strict
}

@test "the export of an incomplete trace stays incomplete" {
    many 3 | head -c -20 >t.json
    tp 3 export t.json -o once.json
    tp 3 export once.json --from 0 -o twice.json
    tp 3 summary twice.json
    says "exported from an incomplete trace"
    tp 3 export t.json
    [[ ${lines[0]} == *,complete ]]
    [[ ${lines[1]} == *,false ]]
}

@test "an export in schema 1 stays readable" {
    tp 0 summary "$ROOT/tests/fixtures/export-schema-1.json.gz" --format json
    gives '.devices[0] | [.peak_bytes / 1048576, .oom_events, .capacity_bytes / 1048576]' '[15688,1,16384]'
}

@test "several runs get a file each, and a bad one stops no other" {
    peak a/e.json 1
    peak b/e.json 2
    peak b/f.json 3
    : >a/f.json
    refuses "--output-dir" export a b
    tp 2 export a b --output-dir out --format csv --compress
    [ "$(ls -A out)" = $'e.a.csv.gz\ne.b.csv.gz\nf.b.csv.gz' ]
    zgrep -q '^cuda:0,0,1,1,' out/e.a.csv.gz
    zgrep -q '^cuda:0,0,2,2,' out/e.b.csv.gz
    zgrep -q '^cuda:0,0,3,3,' out/f.b.csv.gz
}

@test "the GNU parallel recipe and the Slurm script's task shrink traces for one plot" {
    peak 'node 1/rank0.json' 100
    many 3 | head -c -20 >rank1.json
    HOME=$PWD run -3 limited "$ROOT/docs/recipes/export-parallel.sh" slim all.png 'node 1/rank0.json' rank1.json
    shows "100 B"
    has_curve all.png "$BLUE"
    printf '%s\n' rank1.json 'node 1/rank0.json' >list
    SLURM_ARRAY_TASK_ID=2 limited sh "$ROOT/docs/recipes/export-array.sbatch" list array
    cmp array/2-rank0.json.gz slim/1-rank0.json.gz
}
