#!/usr/bin/env bats
# Where output goes, what is left behind, and options that change nothing.
# shellcheck disable=SC2154 # bats sets stderr
load helpers

@test "an option that changes nothing gets a warning, and the exit status stays" {
    { peak t.json 100 && span cpu_op aten::mm 1 1 | trace spans.json; }
    while read -r option call; do
        # shellcheck disable=SC2086 # it holds several words
        tp 0 $call
        says "warning: "
        says "$option changes nothing"
    done <<'CALLS'
--table summary t.json --table spread
--table explain t.json --table roles --format json
--top summary t.json --top 3
--top compare t.json t.json --top 3
--top export t.json --top 3
--compress export t.json --compress -o out.csv
--format export t.json --format markdown
--title explain t.json --title x
--size plot t.json --size 4x4 -o out.html
--dpi plot t.json --dpi 72 -o out.svg
--image-format time spans.json --image-format svg
--all time spans.json --all
--kernels time spans.json --kernels
--name time spans.json --table phases --name aten::mm
--top explain t.json --format folded --top 1
--label export t.json --label x
--ignore-below compare t.json --max-peak 1GiB --ignore-below 2MiB
--allow-oom compare t.json t.json --allow-oom
CALLS
}

@test "of an option that is given twice, the last counts, with a warning" {
    peak t.json 100
    tp 0 summary t.json --device cpu --device gpu
    says "--device is given again, so gpu counts and cpu does not"
}

@test "an option that is honoured gets none" {
    { peak t.json 100 && span cpu_op aten::mm 1 1 | trace spans.json; }
    while read -r call; do
        # shellcheck disable=SC2086 # it holds several words
        tp 0 $call
        [[ $stderr != *"changes nothing"* ]]
    done <<'CALLS'
summary t.json --table spread --format csv
explain t.json --table blocks --top 3
time spans.json --table totals --charts charts --dpi 72 --title x
compare t.json t.json --explain --top 3
export t.json --compress -o out.csv.gz
plot t.json --size 4x4 --dpi 72
CALLS
}

@test "-o follows links, even to a file that is yet to be made, and keeps a replaced file's mode" {
    peak t.json 100
    mkdir a b
    ln -s ../b/second.csv a/link.csv
    ln -s real.csv b/second.csv
    tp 0 export t.json -o a/link.csv
    [ -L a/link.csv ]
    [ -L b/second.csv ]
    [ -s b/real.csv ]

    chmod 664 b/real.csv
    in_shell 0 'umask 077 && tracepeak export t.json -o a/link.csv'
    [ "$(stat -c %a b/real.csv)" = 664 ]

    ln -s loop.csv loop.csv
    refuses "cannot write loop.csv" export t.json -o loop.csv
}

@test "-o /dev/stdout takes its format from an option, appends, and is all that is printed" {
    peak t.json 100
    echo first >log
    tracepeak export t.json -o /dev/stdout --format csv >>log
    [ "$(head -n 2 log | cut -c 1-6)" = $'first\ndevice' ]
    refuses "give --format csv or json" export t.json -o /dev/stdout

    tp 0 plot t.json -o t.png
    tracepeak plot t.json -o /dev/stdout --image-format png | cmp - t.png
}

@test "no temporary file outlives a signal" {
    mkdir out
    mkfifo pipe.json
    for signal in QUIT XCPU USR1 USR2 ALRM; do
        (ulimit -c 0 && exec env --default-signal tracepeak export pipe.json -o out/t.csv) &
        until [ -n "$(ls -A out)" ]; do sleep 0.02; done
        kill -$signal $!
        local ended=0
        wait $! || ended=$?
        [ $ended = $((128 + $(kill -l $signal))) ]
        [ -z "$(ls -A out)" ]
    done
}

@test "white space or zeros after whole compressed data lose nothing" {
    peak t.json 100
    for tool in gzip zstd; do
        for padding in '\n' '\r\n \t' '\0\0\0\0\0' '\0\n'; do
            { $tool -c t.json && printf '%b' "$padding"; } >padded
            tp 0 summary padded --strict --format json
            gives '.devices[0].peak_bytes' 100
        done
    done
}

@test "without a font a picture has no text, and there is a warning, also from a batch" {
    peak runs/a.json 100
    peak runs/b.json 100
    echo '<fontconfig><cachedir>cache</cachedir></fontconfig>' >fonts.conf
    FONTCONFIG_FILE=$PWD/fonts.conf tp 0 plot runs/a.json -o a.png
    says "no font is installed"
    has_curve a.png "$BLUE"
    FONTCONFIG_FILE=$PWD/fonts.conf tp 0 plot runs
    says "no font is installed"

    tp 0 plot runs/a.json --title $'\U0010fffd' -o a.png
    says "no font has some characters"
    tp 0 plot runs
    [[ $stderr != *font* ]]
}
