// The index, and names and warnings wherever they show.

import assert from "node:assert/strict";
import { statSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { FOLDER, open, rowsOf, shell, spot, tracepeak } from "./harness.js";
import { MIB, writePeak, writeTrace } from "./synthetic.js";

const MARKUP = `</script><!--<img src=x onerror="alert(1)">&amp;'`;
const FILE_NAME = `<b>it's #1 & $(exit 1)?`;

test("names from a trace, a path and an option stay text", async (t) => {
    for (const folder of ["<i>a", "<i>b"]) {
        writeTrace(`${FOLDER}/${folder}/${FILE_NAME}.json`, (trace) => {
            trace.span("user_annotation", MARKUP, 5, 20);
            trace.allocate(MARKUP, 10, MIB, 1);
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
    assert.ok((await page.locator("#summary").textContent()).includes("<i>b"));
    assert.equal(await page.locator("b, i, img").count(), 0);
    assert.match(shell(await page.locator("#details code").textContent()), /The peak is 1\.00 MiB/);
});

test("the index has the largest change first, and leads to each page", async (t) => {
    const peaks = { same: [100, 100], grew: [100, 130], fell: [100, 50], index: [200, 210] };
    for (const [name, [before, after]] of Object.entries(peaks)) {
        writePeak(`${FOLDER}/before/${name}.json`, before * MIB);
        writePeak(`${FOLDER}/after/${name}.json`, after * MIB);
    }
    tracepeak("plot", "before", "after", "--image-format", "html", "--output-dir", "batch");
    const page = await open(t, "batch/index.html");
    assert.deepEqual(await page.locator("tbody th").allTextContents(), ["fell", "grew", "index", "same"]);
    assert.deepEqual(await page.locator("tbody .change").allTextContents(), [
        "-50.0%-50.00 MiB",
        "+30.0%+30.00 MiB",
        "+5.0%+10.00 MiB",
        "same",
    ]);
    assert.equal(await page.locator("svg path").count(), 8);

    await page.getByRole("link", { name: "index" }).click();
    assert.equal(await page.locator("#level").textContent(), "210.0 MiB");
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
