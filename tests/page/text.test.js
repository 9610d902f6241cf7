// The index, and names and warnings wherever they show.

import assert from "node:assert/strict";
import { statSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { FOLDER, SAMPLES, open, rowsOf, shell, spot, tracepeak } from "./harness.js";
import { MIB, writeDevices, writePeak, writeTrace } from "./synthetic.js";

const MARKUP = `</script><!--<img src=x onerror="alert(1)">&amp;'`;
const FILE_NAME = `<b>it's #1 & $(exit 1)?`;

test("names from a trace, a path and an option stay text", async (t) => {
    for (const folder of ["<i>a", "<i>b"]) {
        writeTrace(`${FOLDER}/${folder}/${FILE_NAME}.json`, (trace) => {
            trace.span("user_annotation", MARKUP, 5, 20);
            trace.allocate(MARKUP, 10, MIB, 1);
            trace.fail(15, MIB);
            trace.memory(20, -MIB, 1);
        });
        writePeak(`${FOLDER}/${folder}/plain.json`, MIB);
    }
    tracepeak("plot", "<i>a", "<i>b", "--image-format", "html", "--output-dir", "marked", "--title", MARKUP);
    const page = await open(t, "marked/index.html");
    assert.equal(await page.locator("h1").textContent(), MARKUP);
    assert.equal(await page.locator("b, i, img").count(), 0);

    await page.getByRole("link", { name: FILE_NAME }).click();
    await page.locator(".owners button").click();
    await page.mouse.move(...(await spot(page, 0.5)));
    assert.equal(await page.title(), MARKUP);
    assert.equal((await rowsOf(page, "owners"))[0].name, MARKUP);
    assert.ok((await page.locator(".tip").textContent()).includes(MARKUP));
    assert.ok((await page.locator("#failure").textContent()).includes(MARKUP));
    assert.ok((await page.locator("#summary").textContent()).includes("<i>b"));
    assert.equal(await page.locator("b, i, img").count(), 0);
    assert.match(shell(await page.locator("#details code").textContent()), /Out of memory with 1\.00 MiB/);
});

test("the index has the largest increase first, and leads to each page and back", async (t) => {
    const peaks = { same: [100, 100], grew: [100, 130], fell: [100, 50], index: [200, 210] };
    for (const [name, [before, after]] of Object.entries(peaks)) {
        writePeak(`${FOLDER}/before/${name}.json`, before * MIB);
        writePeak(`${FOLDER}/after/${name}.json`, after * MIB);
    }
    tracepeak("plot", "before", "after", "--image-format", "html", "--output-dir", "batch");
    const page = await open(t, "batch/index.html");
    assert.deepEqual(await page.locator("tbody th").allTextContents(), ["grew", "index", "same", "fell"]);
    assert.deepEqual(await page.locator("tbody .change").allTextContents(), [
        "+30.0%+30.00 MiB on cuda:0",
        "+5.0%+10.00 MiB on cuda:0",
        "same",
        "-50.0%-50.00 MiB on cuda:0",
    ]);
    assert.equal(await page.locator("svg path").count(), 8);

    await page.getByRole("link", { name: "index" }).click();
    assert.equal(await page.locator("#level").textContent(), "210.0 MiB");
    await page.getByRole("link", { name: "All experiments" }).click();
    await page.waitForSelector("table.index");
});

test("the index judges and ranks as compare does, also once a page is written again", async (t) => {
    const usual = { gpu: 1000, second: 10, cpu: 10 };
    const experiments = {
        mixed: [{ gpu: 1000 }, { gpu: 1400 }, { gpu: 400 }],
        host: [usual, usual, { ...usual, cpu: 90 }],
        second: [usual, { ...usual, second: 80 }, usual],
        failed: [{ gpu: 1000 }, { gpu: 900 }, { gpu: 300, fails: true }],
        cut: [{ gpu: 1000 }, { gpu: 900 }, { gpu: 200 }],
    };
    const folders = ["a", "b", "c"];
    for (const [name, runs] of Object.entries(experiments)) {
        runs.forEach((run, place) => writeDevices(`${FOLDER}/${folders[place]}/${name}.json`, run));
    }
    truncateSync(`${FOLDER}/c/cut.json`, statSync(`${FOLDER}/c/cut.json`).size - 30);
    const index = async () => {
        const page = await open(t, "judged/index.html");
        const names = await page.locator("tbody th a").allTextContents();
        const compared = shell("tracepeak compare a b c || true");
        assert.deepEqual(names, compared.match(/^(mixed|host|second|failed|cut)\b/gm).slice(0, 5));
        const changes = await page.locator("tbody .change").allTextContents();
        return Object.fromEntries(names.map((name, place) => [name, changes[place]]));
    };
    const options = ["--image-format", "html", "--output-dir", "judged"];
    assert.throws(() => tracepeak("plot", ...folders, ...options), { status: 3 });
    const expected = {
        cut: "incomplete",
        failed: "out of memory",
        host: "+800.0%+80.00 MiB on cpu in c",
        second: "+700.0%+70.00 MiB on cuda:1 in b",
        mixed: "+40.0%+400.0 MiB on cuda:0 in b",
    };
    assert.deepEqual(await index(), expected);

    writeDevices(`${FOLDER}/c/mixed.json`, { gpu: 11000 });
    tracepeak("plot", "mixed", ...folders, ...options);
    assert.deepEqual(await index(), { ...expected, mixed: "+1000.0%+9.77 GiB on cuda:0 in c" });
});

test("the index says what a change leaves out, and blames no run for the first one's failure", async (t) => {
    const experiments = {
        absent: [{ gpu: 100 }, undefined, { gpu: 50 }],
        added: [{ gpu: 100 }, { gpu: 100, second: 90 }, { gpu: 100 }],
        mended: [{ gpu: 100, fails: true }, { gpu: 40 }, { gpu: 50 }],
    };
    const folders = ["x", "y", "z"];
    for (const [name, runs] of Object.entries(experiments)) {
        runs.forEach((run, place) => run && writeDevices(`${FOLDER}/${folders[place]}/${name}.json`, run));
    }
    tracepeak("plot", ...folders, "--image-format", "html", "--output-dir", "partial");
    const page = await open(t, "partial/index.html");
    const warnings = (name) => page.locator("tbody tr", { hasText: name }).locator(".up").allTextContents();
    assert.deepEqual(await warnings("absent"), ["y is missing"]);
    assert.deepEqual(await warnings("added"), ["x has no device to match cuda:1 of y"]);
    assert.deepEqual(await warnings("mended"), ["x ran out of memory"]);
    const change = page.locator("tbody tr", { hasText: "mended" }).locator(".change");
    assert.equal(await change.textContent(), "no longer out of memory");
});

test("a size that lies between two roundings reads as in the summary", async (t) => {
    writePeak(`${FOLDER}/half.json`, 1.125 * MIB);
    assert.match(tracepeak("plot", "half.json", "-o", "half.html"), / 1\.12 MiB /);
    assert.equal(await (await open(t, "half.html")).locator("#level").textContent(), "1.12 MiB");
});

test("a trace that was cut says so above the charts", async (t) => {
    writePeak(`${FOLDER}/cut.json`, MIB);
    truncateSync(`${FOLDER}/cut.json`, statSync(`${FOLDER}/cut.json`).size - 30);
    assert.throws(() => tracepeak("plot", "cut.json", "-o", "cut.html"), { status: 3 });
    const page = await open(t, "cut.html");
    assert.match(await page.locator("header + .findings").textContent(), /cut short/);
});

test("a phase has the same words as at the shell", async (t) => {
    const windows = {
        "in the backward pass": [],
        "in the forward pass": ["--within", "nn.Module: Block*"],
        "in the forward pass or other code": ["--to", "5ms"],
        "in AdamW.step": ["--within", "Optimizer.step*"],
    };
    for (const [words, window] of Object.entries(windows)) {
        tracepeak("plot", `${SAMPLES}/gpt`, ...window, "-o", "phase.html");
        const page = await open(t, "phase.html");
        const sentence = await page.locator("p", { has: page.locator("#level") }).textContent();
        assert.ok(sentence?.includes(`, ${words}.`), `${sentence}`);
    }
});
