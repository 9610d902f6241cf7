#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
load helpers

# uprights PNG COLOUR EXPECTED: where the curve rises or falls far, in hundredths of the axis.
# At the default size, the axis runs from x = 150 to 1625.
uprights() {
    pixels "$1" "$2"
    gives '[.columns[] | select(.heights | max > 200) | (.x - 150) / 1475 * 100 | round] | unique' "$3"
}

@test "a one-event spike among a million reaches its height in the pixels" {
    # Levels of 200, with one event each at 1000 (the peak), 600 and 0. Only the peak gets a dot.
    awk 'BEGIN {
        spike[900001] = 1000; spike[500001] = 600; spike[700001] = 0
        for (i = 1; i <= 1000000; i++) {
            level = (i in spike) ? spike[i] : 200
            printf "{\"ph\":\"i\",\"name\":\"[memory]\",\"ts\":%d,\"args\":", i
            printf "{\"Device Type\":1,\"Device Id\":0,\"Bytes\":0,\"Total Allocated\":%d}}\n", level
        }
    }' >t.json
    tp 0 plot t.json -o t.png --label x
    pixels t.png "$BLUE"
    # The frame runs from x = 150 to 1625, so the spikes stand at 887, 1182 and 1477.
    # shellcheck disable=SC2016
    gives 'def near($x): [.columns[] | select(.x - $x | fabs <= 2)];
        (near(1182) | map(.bottom) | max) as $zero |
        (near(600)[0] | (.top + .bottom) / 2) as $level |
        (($zero - $level) / 200) as $scale |
        (near(887) | map(.top) | min) as $spike |
        (near(1477) | map(.top) | min) as $dot |
        [$scale > 0.5,
         ($zero - 600 * $scale - $spike | fabs <= 3),
         ($zero - 1000 * $scale - $dot - 6 | fabs <= 5),
         (near(880) | map(.top) | min) > $level - 3]' '[true,true,true,true]'
}

@test "two axes make 1800 by 1500 pixels, with a colour for each run" {
    tp 0 synthetic-gpu fp32 mixed --traces-dir "$SYNTHETIC" --reserved
    shows "13.20 GiB"
    says "wrote output/synthetic-gpu.png"
    for colour in "$BLUE" "$ORANGE"; do
        pixels output/synthetic-gpu.png "$colour"
        gives '[.width, .height, (.columns | map(.top) | min < 400), (.columns | map(.bottom) | max > 1300)]' '[1800,1500,true,true]'
    done
    tp 0 synthetic-gpu "$SYNTHETIC/fp32" --size 6x5 --dpi 100 -o small.png
    pixels small.png "$BLUE"
    gives '[.width, .height]' '[600,500]'
}

@test "the same input gives the same bytes in each format" {
    for format in png:PNG svg:'<svg' pdf:%PDF; do
        tp 0 synthetic-gpu "$SYNTHETIC/fp32" -o "a.${format%:*}" -j 1
        tp 0 synthetic-gpu "$SYNTHETIC/fp32" -o "b.${format%:*}" -j 3 --reader sax
        cmp "a.${format%:*}" "b.${format%:*}"
        head -c 100 "a.${format%:*}" | grep -qa "${format#*:}"
    done
}

# paced FILE PACE: a step of 100 times the pace, with memory events at 20, 40 and 70 and a phase from 20 to 50.
paced() {
    {
        span user_annotation 'ProfilerStep#1' 0 $((100 * $2))
        span user_annotation phase $((20 * $2)) $((30 * $2))
        memory $((20 * $2)) 4 4
        memory $((40 * $2)) 5 9
        memory $((70 * $2)) -9 0
    } | trace "$1"
}

@test "--x step and --x events lay runs of different speed on top of each other" {
    paced fast.json 1
    paced slow.json 3
    # The second run is drawn last, and hides the first where they agree.
    tp 0 fast.json slow.json --x step -o t.png
    uprights t.png "$ORANGE" '[20,40,70]'
    uprights t.png "$BLUE" '[]'
    tp 0 fast.json slow.json --x events -o t.png
    uprights t.png "$ORANGE" '[50,100]'
    uprights t.png "$BLUE" '[]'
    peak flat.json 1
    refuses "schedule=" flat.json --x step
}

@test "by time each run keeps its speed, and --mark shades the first run's spans" {
    paced fast.json 1
    paced slow.json 3
    # The axis is the 150 microseconds from the slow run's first memory event to its last.
    tp 0 fast.json slow.json --mark 'pha*' -o t.png
    uprights t.png "$ORANGE" '[0,40,100]'
    uprights t.png "$BLUE" '[13,33]'
    pixels t.png "$MARK"
    gives '.columns | (last.x - first.x) / 1475 * 150 | round' 30
}

@test "notes suggest --split and --relative, and failures and capacity are marked" {
    peak small.json 100
    {
        memory 1 1 5000
        memory 2 1 5001
    } | trace large.json
    tp 0 small.json large.json
    says "--split run"
    says "--relative"
    tp 0 small.json large.json --split run --relative -o t.png
    [[ $stderr != *--* ]]
    has_curve t.png "$BLUE"
    pixels t.png "$RED"
    gives '[.height, .columns]' '[1500,[]]'
    tp 0 synthetic-oom "$SYNTHETIC/fp32" --split device -o t.png
    pixels t.png "$RED"
    gives '.columns | length > 700' true
}

@test "an incomplete trace says so in the picture" {
    many 3 | head -c -20 >t.json
    tp 3 t.json -o t.png
    pixels t.png "$RED"
    gives '.columns | length > 100 and (map(.bottom) | max < 170)' true
}

@test "many ranks become a band and the highest" {
    for rank in {1..12}; do peak "rank$rank.json" $((rank * 100)) "\"distributedInfo\":{\"rank\":$rank}"; done
    tp 0 rank*.json -o t.png --format json
    gives '[.devices[1, 9].run]' '["rank2","rank10"]'
    pixels t.png "$BAND"
    gives '[.columns[] | select(.bottom - .top > 400)] | length > 1400' true
    pixels t.png "$GREEN"
    gives .columns '[]'
}

@test "a comparison of files is titled after all of them" {
    for name in one two three; do peak "$name.json" 8; done
    tp 0 one.json two.json three.json -o t.png
    [ "${lines[0]}" = "one, two and three" ]
    tp 0 one.json two.json three.json -o titled.png --title "one, two and three"
    cmp t.png titled.png
}

@test "a CPU of a few bytes is a flat line" {
    {
        memory 10 "$MIB" "$MIB"
        TYPE=0 memory 11 8 8 2
        TYPE=0 memory 15 -8 0 2
        memory 20 "-$MIB" 0
    } | trace t.json
    tp 0 t.json -o t.png
    pixels t.png "$BLUE"
    # The lowest pixel of each column is the CPU's.
    gives '[.columns[] | select(.x > 200 and .x < 1600) | .bottom] | max - min < 3' true
}

@test "any text can be a label, and no name leaves the output folder" {
    peak $'in/-.a%n\e.json' 1
    tp 0 in --title $'#u#(2)<b>&\xff\xef\xbf\xbe模' --label "$(printf '&#\xcc\x81%.0s' {1..1500})" --device gpu
    [ "${stderr%%$'\n'*}" = "tracepeak: wrote output/_.a%n_.png" ]
    has_curve 'output/_.a%n_.png' "$BLUE"
}

@test "a batch gives the same on any number of workers, and lists a bad trace at the end" {
    for number in 1 2 3 10; do
        peak "a/e$number.json" "$number"
        peak "b/e$number.json" 7
    done
    echo '{"traceEvents": []}' >b/e2.json
    for jobs in 1 3; do
        tp 2 a b -j $jobs --output-dir "out/$jobs" --image-format svg --format json
        gives '[.devices[] | select(.run == "a") | .peak_bytes]' '[1,3,10]'
        [[ ${stderr_lines[-1]} == *"error: b/e2.json: it has no memory events"* ]]
    done
    diff -r out/1 out/3
    [ "$(ls -A out/1)" = $'e1.svg\ne10.svg\ne3.svg' ]
    # Each picture is that of its own experiment.
    for number in 1 3 10; do
        tp 0 "e$number" a b -o alone.svg
        cmp alone.svg "out/3/e$number.svg"
    done
    refuses "-o names one picture" a b -o one.png
}
