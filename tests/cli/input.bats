#!/usr/bin/env bats
load helpers

figures() {
    gives '.devices[0] | [.events, .peak_bytes]' "$1"
}

@test "every ordinary form gives the same figures" {
    many 9000 | trace t.json
    gzip <t.json >gzip.json
    zstd -q <t.json >zstd.json
    {
        head -c 999 t.json | gzip
        tail -c +1000 t.json | gzip
        head -c 99 /dev/zero
    } >members.json
    {
        printf '\xef\xbb\xbf'
        sed 's/$/\r/' t.json
    } >mark.json
    for encoding in UTF-16 UTF-16BE UTF-32; do iconv -t $encoding t.json >$encoding.json; done
    gzip <UTF-16.json >packed-wide.json
    jq -S . t.json >sorted.json
    jq -c .traceEvents t.json >array.json
    many 9000 >lines.json
    many 9000 | sed 's/"ph":"i",//' >untyped-lines.json
    {
        echo '{"schemaVersion": 1}'
        many 9000
    } >headed-lines.json
    sed -E 's/"(ts|Bytes|Total Allocated)":([0-9]+)/"\1":"\2"/g' t.json >strings.json
    for file in *.json; do
        tp 0 summary "$file" --format json --strict
        figures '[9000,9000]'
        tp 0 summary <(cat "$file") --format json -j 1 --reader sax
        figures '[9000,9000]'
    done
}

@test "an unclosed array is complete, with a warning" {
    {
        echo '['
        many 3 | sed 's/$/,/'
    } >t.json
    tp 0 summary t.json --format json
    figures '[3,3]'
    says "not closed"
}

@test "a cut trace gives the rest with status 3, and --strict refuses it" {
    many 3 | trace whole.json
    head -c -20 whole.json >t.json
    tp 3 summary t.json --format json
    figures '[2,2]'
    says "t.json: cut short at byte $(wc -c <t.json), after 2 whole events"
    gives '.warnings | length' 2
    tp 3 summary t.json
    shows "incomplete"
    refuses "refused by --strict" summary t.json --strict
}

@test "compressed data that is cut or corrupt is never a success" {
    many 9000 | trace t.json
    for tool in gzip zstd; do
        $tool -c t.json >whole
        head -c -2 whole >short
        tp 3 summary short
        {
            head -c -8 whole
            printf '\1\2\3\4\5\6\7\10'
        } >corrupt
        refuses corrupt summary corrupt
    done
}

@test "damage around the events costs neither events nor capacity" {
    many 3 | trace t.json '"host":"a"b{","deviceProperties":[{"id":0,"name":"X"Y","totalGlobalMem":64}],"distributedInfo":{"pg":N/A,"rank":2}'
    sed -i '$s/.*/],"WARNING":["dropped {"id": 64}\n"]}/' t.json
    tp 0 summary t.json --format json
    gives '.devices[0] | [.events, .capacity_bytes, .rank]' '[3,64,2]'
    says "no memory event was lost"
    refuses "invalid JSON" summary t.json --strict
}

@test "a span that has lost its structure costs no memory event" {
    for broken in '{"ph":"X","name":"open' '{"ph":"X","args":{"a":[1,' 'stray text' '}],"x":1}' '{"ph":"X","args":{"a":1}' ']'; do
        {
            memory 1 1 1
            echo "$broken"
            memory 2 1 2
            memory 3 1 3
        } | trace t.json
        tr -d '\n' <t.json >one-line.json
        for file in t.json one-line.json; do
            tp 0 summary $file --format json
            figures '[3,3]'
        done
    done
}

@test "a memory event that has lost its structure or a key is counted as lost" {
    for edit in 's/^{//' 's/Total Allocated/Total Allo?ated/' 's/"Bytes":1,/"Bytes":1 /' 's/\[memory\]/[mem"ory]/' 's/"args".*//' \
        's/"ts":2,//; s/}$/,"ts":2}5}/'; do
        {
            memory 1 1 1
            memory 2 1 2 | sed "$edit"
            memory 3 1 3
        } | trace t.json
        tp 3 summary t.json --format json
        figures '[2,3]'
        says "1 memory event lost"
    done
}

@test "zeros in place of whole events make a trace incomplete" {
    {
        memory 1 1 1
        head -c 4096 /dev/zero
        echo
        memory 3 1 3
    } | trace t.json
    tp 3 summary t.json
    says "overwritten with binary data"
}

@test "other kinds of file are named for what they are" {
    check() {
        printf '%b' "$2" >file
        refuses "$1" summary file
    }
    check empty ' \n'
    check "git lfs pull" 'version https://git-lfs.github.com/spec/v1\n'
    check 'Python pickle' '\x80\x04]\x94.'
    check Perfetto '\n\x12\x08\x01'
    check zip 'PK\x03\x04'
    check export_memory_timeline '[[1, 2], [[3], [4]]]'
    check traceEvents '{"rate": 0.1}'
    check traceEvents '[{"rate": 0.1}]'
    check "cut short" '{"schemaVersion": 1, "devi'
    check "zero bytes" '\0\0\0\0\0'
    check "binary data" '\x7fELF\x01'
    check "tracepeak time" '{"kind": "cold", "total_s": 1}'
    check profile_memory=True '{"traceEvents": [{"ph": "X", "name": "aten::mm", "ts": 1, "dur": 1}]}'
    check "record it again" '[{"ph": "i", "name": "[memory]", "ts": 1, "args": {}}]'
    check "other text stands before" 'starting\n{"traceEvents": []}'
    check "two traces" '{"traceEvents": []}{"traceEvents": []}'
    tar cf archive file
    refuses "tar archive" summary archive
    refuses "no file or folder 'absent.json'" summary absent.json
}

@test "each limit holds at its value and is named past it" {
    nested() {
        head -c "$1" /dev/zero | tr '\0' '['
        head -c "$1" /dev/zero | tr '\0' ']'
    }
    {
        span cpu_op a 1 1 "\"a\":$(nested 998)"
        memory 1 1 1
    } | trace t.json
    tp 0 summary t.json
    {
        span cpu_op a 1 1 "\"a\":$(nested 999)"
        memory 1 1 1
    } | trace t.json
    refuses "more than 1000 levels" summary t.json
    long() {
        printf '{"ph":"X","name":"'
        head -c $(($1 - 20)) /dev/zero | tr '\0' a
        echo '"}'
    }
    {
        long $((16 * MIB))
        memory 1 1 1
    } | trace t.json
    tp 0 summary t.json
    {
        long $((16 * MIB + 1))
        memory 1 1 1
    } | trace t.json
    refuses "16 MiB" summary t.json
    many 1025 | awk '{ sub(/Id":0/, "Id\":" NR) } 1' >t.json
    refuses "1,024 devices" summary t.json
    tp 0 summary <(sed 1d t.json) -q
}

@test "a value outside the events may have any size" {
    {
        printf '{"stackFrames":["'
        head -c $((17 * MIB)) /dev/zero | tr '\0' a
        printf '\\"]"],"traceEvents":[%s]}' "$(memory 1 1 1)"
    } >t.json
    tp 0 summary t.json --format json --strict
    figures '[1,1]'
}

@test "a large shuffled trace gives the same on any number of threads and with each scanner" {
    many 250000 | shuf --random-source=<(yes) | trace t.json
    for jobs in 1 2 5; do
        tp 0 summary t.json --format json -j $jobs
        figures '[250000,250000]'
        [ -z "$stderr" ]
    done
    TRACEPEAK_SCANNER=portable tp 0 summary t.json --format json
    figures '[250000,250000]'
    TRACEPEAK_SCANNER=other refuses "no scanner" summary t.json
}

@test "a compressed window has the same bytes on any number of threads" {
    many 400000 | shuf --random-source=<(yes) >t.jsonl
    for jobs in 1 3; do
        tp 0 export t.jsonl --around-peak 10s -o $jobs.json.gz -j $jobs
    done
    cmp 1.json.gz 3.json.gz
}

@test "a name with raw JSON in it is not taken for the end of the trace" {
    for name in '{"k": [1, {"j": "}"}]}(1): go' '[{"x": 1}, {"y": "]}"}]' '{"a": {"b": ["c"]}}]'; do
        {
            memory 1 5 5
            span python_function "$name" 2 10
            memory 3 5 10 2
        } | trace t.json
        tp 0 summary t.json --format json
        gives '.devices[0] | [.peak_bytes, .complete]' '[10,true]'
    done
}

@test "one damaged time makes a trace incomplete, wherever it moves its event" {
    local now=1700000000000000
    for damaged in $((now / 10)) $((now + 9000000000000)) $((now - 5000)) "0${now:1}"; do
        for place in 1 2 3 4 5; do
            memory "$([ $place = 3 ] && echo "$damaged" || echo $((now + place)))" $place $((place * (place + 1) / 2)) $place
        done | trace t.json
        tp 3 summary t.json
    done
}

@test "a pause of hours is no damage" {
    for place in 1 2 3 4; do memory $(((place > 2) * 36000000000 + place)) 1 $place $place; done | trace t.json
    tp 0 summary t.json
    [ -z "$stderr" ]
}

@test "a total above every level that an event reached makes a trace incomplete" {
    {
        memory 1 5 5
        memory 2 "-$MIB" 5 2
    } | trace t.json
    tp 3 summary t.json
    says "which none of its events reaches"
    refuses "--strict" summary t.json --strict
}

@test "a packed trace after a plain one is not passed over as harmless" {
    peak t.json 5
    cat t.json <(gzip -c "$ROOT/README.md") >both.json
    tp 3 summary both.json
    cat t.json <(head -c 500 /dev/zero) >padded.json
    tp 0 summary padded.json
}

@test "threads that write the first two events out of turn are no damage" {
    {
        memory 1 20 30 2
        memory 2 10 10
        memory 3 5 35 3
    } | trace t.json
    tp 0 summary t.json
}
