#!/usr/bin/env bats
# What must never happen by default: a recording is lost, or a file that is made to be shared names a user or a machine.
# shellcheck disable=SC2016,SC2088,SC2154 # names hold what a shell would expand, and bats sets output and stderr
load helpers

SECRETS='gpu-node7|u1234'

# private_job FOLDER: two cycles as PyTorch's handler writes them on the machine gpu-node7, for the user u1234.
private_job() {
    for number in 1 2; do
        {
            echo '{"ph":"M","name":"process_labels","pid":41,"tid":0,"args":{"labels":"gpu-node7"}}'
            PID=41 span user_annotation "ProfilerStep#$number" $((number * 100)) 90
            PID=41 span python_function "/home/u1234/net.py(3): step" $((number * 100 + 1)) 80
            PID=41 span user_annotation "load /home/u1234/data" $((number * 100 + 2)) 70
            PID=41 memory $((number * 100 + 10)) "$MIB" "$MIB"
            PID=41 memory $((number * 100 + 20)) "-$MIB" 0
        } | trace "$1/gpu-node7_41.170000000000$number.pt.trace.json" \
            '"host_name":"gpu-node7","traceName":"/scratch/u1234/t.json","note":"tcp://gpu-node7:80"'
    done
}

keeps_secrets() {
    run -1 zgrep -cE "$SECRETS" "$@"
}

@test "no output replaces a trace or a snapshot" {
    peak input.json 5
    peak plain.json 7
    gzip -c plain.json >packed.json.gz
    cp plain.json odd.png
    head -c 90 plain.json >cut.json
    snapshot snapshot.csv
    peak keyed.json 7 '"tracepeak":"my run"'
    ln -s plain.json link.json
    sha256sum ./* >../sums
    for file in plain.json packed.json.gz cut.json keyed.json link.json; do
        refuses "the output $file is a recording" export -o $file input.json
    done
    refuses "is a recording" export -o snapshot.csv input.json
    refuses "is a recording" plot -o odd.png input.json
    sha256sum --quiet -c ../sums
}

@test "an export replaces an older export, an empty file and other JSON" {
    peak input.json 5
    : >empty.json
    echo '{"lr": 1}' >other.json
    for file in own.json own.json own.json.gz own.json.gz empty.json other.json; do
        tp 0 export input.json -o $file
        tp 0 summary $file
    done
}

@test "exports name no machine and no home folder, and read back" {
    private_job job
    tp 0 export job -o small.json.gz
    tp 0 export job --step 1 --around-peak 1ms -o window.json
    keeps_secrets small.json.gz
    keeps_secrets window.json
    grep -q '~/net.py(3): step' window.json
    tp 0 summary small.json.gz --format json
    gives '.devices[0] | [.peak_bytes, .cycles]' "[$MIB,2]"
}

@test "a saved summary and a page name neither, and still serve" {
    private_job home/u1234/job
    export HOME=$PWD/home/u1234
    tracepeak summary "$HOME/job" --format json >saved.json
    tp 0 plot "$HOME/job" -o page.html
    keeps_secrets saved.json
    keeps_secrets page.html
    tp 0 compare "$HOME/job" --reference saved.json --max-increase 0
    tp 0 summary "$HOME/job" --format csv
    shows gpu-node7_41
}

@test "the index of a batch names no home folder" {
    for name in a b; do peak home/u1234/runs/$name.json 5; done
    HOME=$PWD/home/u1234 tp 0 plot "$PWD/home/u1234/runs" --output-dir pages --image-format html
    [ -s pages/index.html ]
    for file in pages/*; do keeps_secrets "$file"; done
}

@test "what a hint suggests can be pasted into a shell" {
    echo '{"ph":"C","name":"pool $(touch hit); x","pid":1,"ts":1,"args":{"a b":7}}' | trace t.json
    tp 2 summary t.json
    in_shell 0 "tracepeak summary t.json --counter ${stderr##*--counter: }"
    shows "7 B"
    [ ! -e hit ]
}

@test "an experiment that is named after its machine keeps its saved summary and its link" {
    peak runs/gpu-node7_1.json 5 '"host_name":"gpu-node7"'
    peak runs/other.json 5
    tracepeak summary runs --format json >saved.json
    keeps_secrets saved.json
    tp 0 compare runs --reference saved.json --max-increase 0
    HOME=/main tp 0 plot runs --output-dir pages --image-format html
    grep -q 'href="gpu-node7_1.html"' pages/index.html
    grep -q '</main>' pages/index.html
}

@test "stacks too deep to write out, and too many growing devices, are refused" {
    python3 - <<'END'
import json
def span(name, start, length, category):
    return {"ph": "X", "cat": category, "name": name, "pid": 1, "tid": 1, "ts": start, "dur": length}
def memory(time, total, device):
    return {"ph": "i", "name": "[memory]", "pid": 1, "tid": 1, "ts": time, "args": {
        "Total Allocated": total << 20, "Bytes": 1 << 20, "Addr": total << 20, "Device Id": device, "Device Type": 1}}
for depth in 5000, 5001:
    frames = [span("a.py(1): f", 1 + level, 2 * (depth - level), "python_function") for level in range(depth)]
    json.dump([*frames, memory(depth + 1, 1, 0)], open(f"deep{depth}.json", "w"))
for count in 128, 129:
    steps = [span(f"ProfilerStep#{step}", 10 * step, 9, "user_annotation") for step in range(1, 9)]
    leaks = [memory(10 * step + 1, step, device) for step in range(1, 9) for device in range(count)]
    json.dump(steps + leaks, open(f"devices{count}.json", "w"))
END
    tp 0 explain deep5000.json --by stack
    refuses "a stack has more than 5,000 frames" explain deep5001.json --by stack
    tp 0 explain deep5001.json
    tp 0 steps devices128.json
    refuses "more than 128 of its devices may be growing" steps devices129.json
    tp 0 steps devices129.json --device cuda:128
}
