#!/usr/bin/env bats
# Pages as files. tests/page has what a browser makes of them.
load helpers

# data PAGE: makes the page's JSON the last output.
data() {
    run -0 sed -n 's|^<script id="data" type="application/json">\(.*\)</script>$|\1|p' "$1"
}

@test "a page has the peaks of traces and snapshots, and prints the summary as a picture does" {
    local runs=("$SYNTHETIC/fp32/synthetic-gpu.json.gz" "$SYNTHETIC/mixed/synthetic-snapshot.pickle.gz")
    tp 0 plot "${runs[@]}" -o both.png --format json
    local summary=$output
    tp 0 plot "${runs[@]}" -o both.html --format json
    [ "$(jq -c .devices <<<"$output")" = "$(jq -c .devices <<<"$summary")" ]
    data both.html
    gives '[.runs[].data.devices[] | [.eventRanges[][5]] | max]' "$(jq -c '[.devices[].peak_bytes]' <<<"$summary")"
}

@test "a batch of pages has the same bytes for any -j, and an index that one page lacks" {
    tp 0 plot "$SYNTHETIC/fp32" "$SYNTHETIC/mixed" --image-format html --output-dir one -j 1
    says "wrote one/index.html"
    tp 0 plot "$SYNTHETIC/fp32" "$SYNTHETIC/mixed" --image-format html --output-dir four -j 4
    diff -r one four
    grep -q 'ran out of memory' one/index.html

    tp 0 plot "$SAMPLES/baseline" --image-format html --output-dir single
    [ "$(ls single)" = transformer.html ]
}

@test "an experiment that fails is the first row of the index" {
    peak a/good.json 100
    peak b/good.json 900
    echo "version https://git-lfs" | tee a/unreadable.json >b/unreadable.json
    tp 2 plot a b --image-format html
    run -0 grep -m 1 '^<tr ' output/index.html
    shows "unreadable"
    shows "It has no page"
    [ -e output/good.html ]
}

@test "a piped trace gives a page" {
    peak t.json 4096
    in_shell 0 'tracepeak plot - -o piped.html <t.json'
    data piped.html
    gives '.runs[0].operands' '" TRACE"'
}

@test "only plot writes a page, and not with what only a picture has" {
    peak t.json 100
    refuses "only plot writes a page" explain t.json -o t.html
    refuses "png" explain t.json --image-format html
    refuses "are for pictures" plot t.json -o t.html --annotate
    refuses "are for pictures" plot t.json -o t.html --mark backward
    [ ! -e t.html ]
}

@test "the index lets no other run stand in for the first" {
    mkdir a b c
    for folder in a b c; do
        cp "$SYNTHETIC/fp32/synthetic-gpu.json.gz" $folder/one.json.gz
        cp "$SYNTHETIC/fp32/synthetic-gpu.json.gz" $folder/two.json.gz
    done
    rm a/two.json.gz
    tp 0 plot a b c --image-format html --output-dir pages
    [ "$(grep -c 'a is missing.*not compared' pages/index.html)" = 1 ]
}

@test "a single page changes an index only if that lists it" {
    for name in one index; do
        peak a/$name.json 100
        peak b/$name.json 200
    done
    tp 0 plot a b --image-format html --title Nightly
    cp output/index.html batch.html
    tp 0 plot a/one.json -o output/unlisted.html
    cmp batch.html output/index.html
    tp 0 plot index a b --image-format html
    says "wrote output/index.html"
    cmp batch.html output/index.html

    echo '<tr data-page="one.html">my own' | tee own.html >output/index.html
    tp 0 plot one a b --image-format html
    cmp own.html output/index.html
}

@test "a batch replaces its own pages, and no other file of the same name" {
    for name in one two; do
        peak a/$name.json 100
        peak b/$name.json 200
    done
    mkdir site
    echo '<!DOCTYPE html><h1>Mine</h1>' | tee own.html site/index.html >site/two.html
    tp 2 plot a b --image-format html --output-dir site
    says "site/index.html is not a page of tracepeak"
    says "site/two.html is not a page of tracepeak"
    cmp own.html site/index.html
    cmp own.html site/two.html
    run -1 grep -q 'All experiments' site/one.html

    rm site/index.html
    tp 0 plot two a b -o site/two.html
    tp 0 plot a b --image-format html --output-dir site
    tp 0 plot a b --image-format html --output-dir site
}

@test "a single page keeps what was added around the index's rows" {
    for name in one two; do
        peak a/$name.json 100
        peak b/$name.json 200
    done
    tp 0 plot a b --image-format html
    sed 's|</header>|<p>Above</p>&|; s|</body>|<p>Below</p>&|' output/index.html >edited.html
    cp edited.html output/index.html
    tp 0 plot one a b --image-format html
    says "wrote output/index.html"
    cmp edited.html output/index.html
}

@test "the index names no machine" {
    peak a/one.json 100
    peak a/two.json 100
    tp 0 plot a --image-format html
    mkdir job
    echo "version https://git-lfs" >job/secretbox_123.1700000000000000000.pt.trace.json
    tp 2 plot job -o output/one.html
    grep -q 'It has no page: job/host-' output/index.html
}
