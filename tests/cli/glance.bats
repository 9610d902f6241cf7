#!/usr/bin/env bats
# Many runs at a glance, short texts, and figures for a paper.
# shellcheck disable=SC2030,SC2031 # pixels sets output in the shell that reads it
load helpers

# Twelve runs whose names sort otherwise than VARIANTS lists them.
VARIANTS=(model-of-december-v{7,12,3,1,2,4,5,6,8,9,10,11}.json)
variants() {
    for size in {1..12}; do peak "model-of-december-v$size.json" $((size * MIB)); done
}

# texts PDF: makes the words in the picture the last output.
texts() {
    run -0 pdftotext -layout "$1" -
    output=$(tr -s ' ' <<<"$output")
}

@test "more than eight runs get a row each, in the order and against the reference as typed" {
    variants
    tp 0 "${VARIANTS[@]}" -o t.pdf --format json
    gives '[.devices[0, 1, 2].run]' '["model-of-december-v7","model-of-december-v12","model-of-december-v3"]'
    texts t.pdf
    [ "$(grep -oE '^ ?v[0-9]+ .*' <<<"$output" | head -3 | sed 's/^ //')" = $'v7 7.00 MiB\nv12 12.00 MiB +71.4%\nv3 3.00 MiB -57.1%' ]
}

@test "options that need axes keep many runs as lines" {
    variants
    tp 0 "${VARIANTS[@]}" --annotate -o t.png
    has_curve t.png 14175e
    has_curve t.png f2b01e
}

@test "explain of many runs is one table, bars, and the details of the run that changed most" {
    variants
    tp 0 explain "${VARIANTS[@]}" -o t.pdf
    [[ ${lines[1]} =~ ^run\ +peak\ +ratio ]]
    [[ ${lines[3]} =~ ^v12\ +12.00\ MiB\ +1.71 ]]
    [ "$(grep -c '^The peak is' <<<"$output")" = 1 ]
    shows "The peak is 1.00 MiB"
    says "v7.json and 11 other runs: it shows no forward"
    [ "$(wc -l <<<"$output")" -le 80 ]
    texts t.pdf
    shows "v12 12.00 MiB +71.4%"
    tp 0 explain "${VARIANTS[@]}" --format json
    gives '.moments | length' 12
}

@test "the table of runs has each run's roles" {
    tp 0 explain "$SAMPLES"/{batch2,batch4,gpt-bf16} --format json
    local bytes
    bytes=$(jq '.roles[] | select(.run == "batch4" and .role == "activations").bytes' <<<"$output")
    tp 0 explain "$SAMPLES"/{batch2,batch4,gpt-bf16}
    [[ ${lines[1]} == *weights*optimizer*activations* ]]
    [[ ${lines[3]} == batch4*" $(awk "BEGIN { printf \"%.2f\", $bytes / $MIB }") MiB"* ]]
}

@test "explain of one run fits 30 lines, and --top gives the phases and the whole stack" {
    for file in "$SAMPLES"/{baseline,gpt,whole,fp32,oom}/*.gz "$SYNTHETIC"/fp32/*.gz; do
        tp 0 explain "$file"
        [ "$(wc -l <<<"$output")" -le 30 ]
    done
    tp 0 explain "$SAMPLES/gpt"
    [[ $output != *"set by  "* && $output != *" 0 B "* ]]
    shows "Other phases peak at 99.72 MiB in the forward pass, and 14.63 MiB in AdamW.step."
    tp 0 explain "$SAMPLES/gpt" --top 20
    [[ $output =~ phase\ +peak && $output != *"(then "* ]]
}

@test "a sentence says forward pass only where activations show that it is no other code" {
    tp 0 explain "$SAMPLES/gpt" --within 'nn.Module: Block*' --format markdown
    shows ", in the forward pass, and lasts"
    tp 0 explain "$SAMPLES/gpt" --to 5ms --format markdown
    shows "in the forward pass or other code"
}

@test "the sketch of a recording's timeline has a hill for each step, as its picture has" {
    LC_ALL=C.UTF-8 tp 0 summary "$SAMPLES/gpt"
    shows "▅█▇▄▆█▇▅▆█▇▅"
}

@test "explain of two runs gives the difference and the new run, and with --top both runs" {
    tp 0 explain "$SAMPLES"/{gpt,gpt-bf16}
    [[ $(grep '^gpt.*, cpu' <<<"$output") == $'gpt-bf16, cpu (reference: gpt)\ngpt-bf16, cpu' ]]
    tp 0 explain "$SAMPLES"/{gpt,gpt-bf16} --top 5
    shows $'\ngpt, cpu\n'
}

@test "a speedup that may be noise has a note" {
    tp 0 compare "$SAMPLES"/batch{2,4} --max-peak 1GiB
    shows $'batch2   45.64 ms         -        -  -\nbatch4   65.29 ms  45.64 ms    0.70x  may be noise'
}

@test "a stack names a recording's modules as its script does" {
    tp 0 explain "$SAMPLES/gpt-bf16" --within 'nn.Module: Block*'
    shows $'  module Transformer\n  module blocks.0 (Block)\n'
}

@test "a stack shows what a recording states of the block as no call" {
    {
        span cpu_op aten::sum 10 20
        span python_function '[gradient] Linear: head' 15 1
        memory 15 100 100
    } | trace t.json
    tp 0 explain t.json
    [ "${lines[-2]}" = "  aten::sum" ]
    [ "${lines[-1]}" = "  (this memory holds a gradient of head)" ]
}

@test "a stack keeps the user's frames and folds a framework's" {
    {
        span python_function 'train.py(9): main' 1 99
        for depth in {2..21}; do span python_function "lightning/loop.py($depth): run" "$depth" $((100 - 2 * depth)); done
        span python_function 'model.py(4): forward' 30 30
        span python_function 'torch/nn/linear.py(5): forward' 31 20
        span cpu_op aten::linear 32 10
        span cpu_op aten::empty 33 5
        memory 34 8 8 1
    } | trace t.json
    tp 0 explain t.json
    shows $'  train.py(9): main\n  lightning/loop.py(2): run (then 19 hidden frames in lightning)\n  model.py(4): forward\n'
}

@test "a gate's text and comment open with the verdict" {
    peak base.json $((100 * MIB))
    peak new.json $((200 * MIB))
    tp 1 compare base.json new.json --max-increase 5% --format markdown
    [[ ${lines[0]} == "- Failed: new"* ]]
    tp 1 compare base.json --max-peak 50
    [[ ${lines[0]} == "Failed: base"* && ${lines[0]} != *"base: base"* ]]
    tp 0 compare new.json base.json --max-increase 5%
    [[ ${lines[0]} == Passed:* ]]
    many 3 | head -c -20 >cut.json
    tp 3 compare cut.json --max-peak 50
    [[ ${lines[0]} == "Not passed"* ]]
}

@test "a figure of 3.3 inches cuts no number, and an empty title removes the heading" {
    tp 0 "$SAMPLES"/{gpt,gpt-bf16} --size 3.3x2.4 -o titled.pdf
    texts titled.pdf
    shows "gpt and gpt-bf16"
    tp 0 "$SAMPLES"/{gpt,gpt-bf16} --size 3.3x2.4 --title '' -o t.pdf
    texts t.pdf
    [[ $output != *"gpt and"* ]]
    shows "gpt-bf16 peak 68.85 MiB (-33.6%)"
}

@test "long names lose the words that all share, and never their middle" {
    for name in base adafactor-with-a-long-warm-up sgd; do peak "model-$name-seed0-lr3.json" "$MIB"; done
    tp 0 explain model-{base,adafactor-with-a-long-warm-up,sgd}-seed0-lr3.json
    [[ ${lines[2]} == "base  "* && ${lines[3]} == "adafactor-with-a-long-warm-up  "* ]]
    variants
    tp 0 "${VARIANTS[@]:0:4}" --size 3.3 --title '' -o t.pdf
    texts t.pdf
    shows "v12 peak 12.00 MiB (+71.4%)"
    [[ $output != *...* && $output != *december* ]]
}

@test "no ratio is given for or against a run that ran out of memory, and each failure gets its cause" {
    peak a.json $((100 * MIB))
    peak b.json $((110 * MIB))
    {
        memory 1 "$MIB" "$MIB"
        EVENT='[OutOfMemory]' memory 2 $((900 * MIB)) "$MIB"
    } | trace failed.json
    tp 0 explain a.json b.json failed.json
    [[ ${lines[4]} =~ ^failed\ +1.00\ MiB\ +-\ +out\ of\ memory ]]
    shows "Details follow for b, whose peak changed most."
    tp 0 explain failed.json a.json b.json
    [[ ${lines[1]} != *ratio* ]]
    tp 0 explain failed.json failed.json failed.json --at oom
    [ "$(grep -c '^Out of memory with' <<<"$output")" = 3 ]
}

@test "of a large job, explain lists the highest ranks and explains the fullest" {
    for rank in {0..59}; do peak "rank$rank.json" $(((rank == 7 ? 210 : 200 - rank) * MIB)) "\"distributedInfo\":{\"rank\":$rank}"; done
    tp 0 explain rank*.json --ranks -o t.png
    [[ ${lines[2]} == "rank 7 "* ]]
    shows "without 12 other rows"
    shows "Details follow for rank 7, whose peak is the highest."
}

@test "rows say what their figures are" {
    variants
    tp 0 "${VARIANTS[@]}" --relative --title '' --size 3.3 -o t.pdf
    texts t.pdf
    shows "rise above the baseline"
    tp 0 explain "${VARIANTS[@]}" --at 5us -o t.pdf
    texts t.pdf
    shows "Memory at 5.00 us"
}
