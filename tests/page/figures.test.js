// What a page says of a moment is what `explain` says.

import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { test } from "node:test";
import {
    chosen,
    click,
    explain,
    FOLDER,
    open,
    rowsOf,
    SAMPLES,
    shell,
    spot,
    sumOf,
    SYNTHETIC,
    tracepeak,
} from "./harness.js";
import { MIB, writeTrace } from "./synthetic.js";

const BASELINE = `${SAMPLES}/baseline/transformer.json.gz`;
const CHECKPOINTED = `${SAMPLES}/checkpointed/transformer.json.gz`;
const FRAGMENTED = `${SYNTHETIC}/fp32/synthetic-fragmented.pickle.gz`;

function byName(rows, name, figure) {
    return Object.fromEntries(rows.filter((row) => row[figure]).map((row) => [row[name], row[figure]]));
}

async function assertShows(page, explained) {
    const { level } = await chosen(page);
    assert.equal(level, explained.moments[0].allocated_bytes);
    assert.deepEqual(byName(await rowsOf(page, "roles"), "name", "bytes"), byName(explained.roles, "role", "bytes"));

    const owners = await rowsOf(page, "owners");
    const named = owners.filter((row) => !/^\(\d+ others?\)$/.test(row.name));
    const expected = byName(explained.owners, "owner", "bytes");
    assert.ok(named.length >= Math.min(Object.keys(expected).length, 20));
    for (const { name, bytes } of named) {
        assert.equal(bytes, expected[name] ?? 0, name);
        delete expected[name];
    }
    const rest = owners.filter((row) => !named.includes(row));
    assert.equal(
        sumOf(rest),
        Object.values(expected).reduce((sum, bytes) => sum + bytes, 0),
    );
}

async function suggested(page) {
    return JSON.parse(shell(`${await page.locator("#details code").textContent()} --format json`));
}

const cases = {
    "a trace with stacks": [`${SAMPLES}/whole/transformer.json.gz`],
    "a trace whose frames are skipped": [BASELINE, "--skip", "*: forward"],
    "a window": [BASELINE, "--step", "3"],
    "a GPU's trace": [`${SAMPLES}/fp32/gpu-trace.json.gz`, "--device", "cuda:0"],
    "a snapshot": [`${SYNTHETIC}/fp32/synthetic-snapshot.pickle.gz`],
};

for (const [name, words] of Object.entries(cases)) {
    test(`${name} opens at its peak, and a click shows what explain --at does`, async (t) => {
        tracepeak("plot", ...words, "-o", "one.html");
        const page = await open(t, "one.html");
        await assertShows(page, explain(...words));
        await assertShows(page, await suggested(page));

        const times = new Set();
        for (const across of [0.13, 0.38, 0.61, 0.87]) {
            await click(page, across);
            const { time } = await chosen(page);
            times.add(time);
            await assertShows(page, explain(...words, "--at", `${time}ns`));
            await assertShows(page, await suggested(page));
        }
        assert.ok(times.size >= 3);
    });
}

test("a worker of a job is explained through all its cycles", async (t) => {
    tracepeak("plot", `${SAMPLES}/ddp-long-batch`, "--x", "step", "-o", "job.html");
    const page = await open(t, "job.html");
    await assertShows(page, await suggested(page));
    for (const across of [0.1, 0.45, 0.9]) {
        await click(page, across);
        await assertShows(page, await suggested(page));
    }
});

test("with two runs, the changes are those that explain finds", async (t) => {
    tracepeak("plot", BASELINE, CHECKPOINTED, "-o", "two.html");
    const page = await open(t, "two.html");
    const explained = explain(BASELINE, CHECKPOINTED);
    assert.deepEqual(
        byName(await rowsOf(page, "roles"), "name", "change"),
        byName(explained.role_differences, "role", "change_bytes"),
    );
    const listed = (rows, name, figure) =>
        rows.flatMap((row) => (row[figure] ? `${row[name].replace(/\(\d+\)/, "")} ${row[figure]}` : [])).sort();
    assert.deepEqual(
        listed(await rowsOf(page, "owners"), "name", "change"),
        listed(explained.differences, "owner", "change_bytes"),
    );
    assert.match(await page.locator("#change").textContent(), /^64\.\d\d MiB below the peak of baseline/);
});

test("an edit that moves lines leaves the page with the changes that explain finds", async (t) => {
    // Two functions share a name. The edit moves both down a line.
    const write = (name, calls) =>
        writeTrace(`${FOLDER}/${name}.json`, (trace) =>
            calls.forEach(([call, mebibytes], place) => {
                trace.span("python_function", call, 10 * place + 9, 5);
                trace.allocate("aten::mm", 10 * place + 10, mebibytes * MIB, place + 1);
            }),
        );
    write("unmoved", [
        ["net.py(10): forward", 100],
        ["net.py(20): forward", 200],
        ["net.py(30): gone", 7],
    ]);
    write("moved", [
        ["net.py(11): forward", 100],
        ["net.py(21): forward", 250],
        ["net.py(31): added", 9],
    ]);
    tracepeak("plot", "unmoved.json", "moved.json", "-o", "moved.html");
    const page = await open(t, "moved.html");
    const expected = { "net.py: added": 9 * MIB, "net.py(21): forward": 50 * MIB, "net.py: gone": -7 * MIB };
    assert.deepEqual(byName(explain("unmoved.json", "moved.json").differences, "owner", "change_bytes"), expected);
    // Explain leaves out a line that tells no functions apart.
    const rows = (await rowsOf(page, "owners")).map((row) => ({ ...row, name: row.name.replace(/\(3\d\)/, "") }));
    assert.deepEqual(byName(rows, "name", "change"), expected);
});

test("owners that differ only in a number are each paired with their like", async (t) => {
    for (const name of ["numbered", "numbered-too"]) {
        writeTrace(`${FOLDER}/${name}.json`, (trace) => {
            trace.allocate("k.py(1): f", 10, MIB, 1);
            trace.allocate("k.py(2): f", 20, 2 * MIB, 2);
        });
    }
    tracepeak("plot", "numbered.json", "numbered-too.json", "-o", "numbered.html");
    const rows = await rowsOf(await open(t, "numbered.html"), "owners");
    assert.deepEqual(
        rows.map((row) => row.change),
        [0, 0],
    );
});

test("a copy of a run shows no change, also where moments share a place", async (t) => {
    copyFileSync(BASELINE, `${FOLDER}/copy.json.gz`);
    tracepeak("plot", BASELINE, "copy.json.gz", "--x", "events", "-o", "same.html");
    const page = await open(t, "same.html");
    for (let moment = 100; moment < 120; moment++) {
        await page.evaluate((place) => (location.hash = `series=1&moment=${place}`), moment);
        await page.evaluate(() => new Promise(requestAnimationFrame));
        assert.match(await page.locator("#change").textContent(), /^The same as/);
    }
    await click(page, 0.5);
    assert.match(await page.locator("#change").textContent(), /^The same as/);
});

test("a spike just before a failed request can be chosen, and so can the request", async (t) => {
    writeTrace(`${FOLDER}/near.json`, (trace) => {
        trace.allocate("aten::small", 10, MIB, 1);
        trace.allocate("aten::spike", 50000, 900 * MIB, 2);
        trace.memory(50005, -900 * MIB, 2);
        trace.fail(50010, 999 * MIB);
        trace.memory(100000, -MIB, 1);
    });
    tracepeak("plot", "near.json", "-o", "near.html");
    const page = await open(t, "near.html");
    assert.match(await page.locator(".findings").first().textContent(), /near ran out of memory/);
    await click(page, 0.5, 0.9);
    assert.match(await page.locator("#details").textContent(), /^Out of memory/);
    await click(page, 0.5, 0.1);
    assert.equal((await chosen(page)).level, 901 * MIB);
});

test("hovering gives the time, level and phase of each run", async (t) => {
    tracepeak("plot", BASELINE, CHECKPOINTED, "--x", "step", "-o", "two.html");
    const page = await open(t, "two.html");
    await page.mouse.move(...(await spot(page, 0.4)));
    const rows = await page.locator(".tip > div").all();
    assert.equal(rows.length, 2);
    for (const [place, file] of [BASELINE, CHECKPOINTED].entries()) {
        const { bytes, time } = await rows[place].locator("strong").evaluate((level) => ({ ...level.dataset }));
        assert.equal(Number(bytes), explain(file, "--at", `${time}ns`).moments[0].allocated_bytes);
        const [{ phase }] = explain(file, "--from", `${time}ns`, "--to", `${Number(time) + 1}ns`).moments;
        assert.ok((await rows[place].textContent()).endsWith(`s, ${phase}`));
    }
});

test("an open owner has the blocks that explain lists, and a stack", async (t) => {
    tracepeak("plot", BASELINE, "-o", "one.html");
    const page = await open(t, "one.html");
    const [top] = await rowsOf(page, "owners");
    await page.locator(".owners button").first().click();
    const blocks = await rowsOf(page, "blocks");
    assert.equal(sumOf(blocks), top.bytes);
    const expected = explain(BASELINE, "--blocks").blocks.filter((block) => block.owner === top.name);
    const single = blocks.filter((block) => !block.name.startsWith("("));
    assert.deepEqual(
        single.map((block) => block.bytes),
        expected.slice(0, 8).map((block) => block.bytes),
    );
    assert.ok((await page.locator(".stack li").allTextContents()).includes(top.name));
});

test("counters have levels and changes, but no roles or owners", async (t) => {
    const heap = `${SAMPLES}/chromium/heap.json.gz`;
    copyFileSync(heap, `${FOLDER}/again.json.gz`);
    tracepeak("plot", heap, "again.json.gz", "-o", "heap.html");
    const page = await open(t, "heap.html");
    const { devices } = JSON.parse(tracepeak("summary", heap, "--format", "json"));
    assert.equal((await chosen(page)).level, devices[0].peak_bytes);
    await click(page, 0.9, 0.5, 1);
    assert.equal((await chosen(page)).level, devices[1].end_bytes);
    assert.match(await page.locator("#change").textContent(), /^The same as/);
    assert.equal(await page.locator("#roles, #details table").count(), 0);
});

test("a failed request is one button away", async (t) => {
    tracepeak("plot", FRAGMENTED, "-o", "oom.html");
    const page = await open(t, "oom.html");
    await page.getByRole("button", { name: "Out of memory" }).click();
    await assertShows(page, explain(FRAGMENTED, "--at", "oom"));
    assert.match(await page.locator("#details").textContent(), /request for 812\.5 MiB came from LogSoftmaxBackward0/);
    assert.equal((await suggested(page)).moments[0].fragmented, true);
});

test("among many owners, one that comes or goes is named, however large", async (t) => {
    const write = (name, extras) =>
        writeTrace(`${FOLDER}/${name}.json`, (trace) => {
            Object.entries(extras).forEach(([owner, bytes], place) =>
                trace.allocate(owner, 2 * place, bytes, 1000 + place),
            );
            for (let owner = 1; owner <= 60; owner++) {
                trace.allocate(`aten::op${owner}`, 10 * owner, (10 + owner) * MIB, owner);
            }
        });
    write("with-old", { "aten::large_old": 300 * MIB, "aten::small_old": MIB });
    write("with-new", { "aten::large_new": 500 * MIB, "aten::small_new": 2 * MIB });
    tracepeak("plot", "with-old.json", "with-new.json", "-o", "many.html");
    const page = await open(t, "many.html");
    const expected = byName(explain("with-old.json", "with-new.json").differences, "owner", "change_bytes");
    assert.equal(Object.keys(expected).length, 4);
    assert.deepEqual(byName(await rowsOf(page, "owners"), "name", "change"), expected);
    await click(page, 0.7, 0.05);
    assert.deepEqual(byName(await rowsOf(page, "owners"), "name", "change"), expected);
    assert.match(shell(await page.locator("#details code").textContent()), /aten::small_/);
});

test("an open owner has the stack of a block that is live", async (t) => {
    writeTrace(`${FOLDER}/callers.json`, (trace) => {
        for (const [caller, time, mebibytes] of [
            ["early", 10, 90],
            ["late", 60, 20],
        ]) {
            trace.span("python_function", `net.py(1): ${caller}`, time - 2, 8);
            trace.span("python_function", "net.py(9): make", time - 1, 5);
            trace.allocate("aten::mm", time, mebibytes * MIB, 1);
            trace.memory(time + 40, -mebibytes * MIB, 1);
        }
    });
    tracepeak("plot", "callers.json", "-o", "callers.html");
    const page = await open(t, "callers.html");
    await page.locator(".owners button").click();
    const stack = () => page.locator(".stack li").allTextContents();
    assert.deepEqual(await stack(), ["net.py(1): early", "net.py(9): make", "aten::mm"]);
    await click(page, 0.8);
    assert.deepEqual(await stack(), ["net.py(1): late", "net.py(9): make", "aten::mm"]);
});

test("of many failed requests, the last can be chosen", async (t) => {
    writeTrace(`${FOLDER}/failing.json`, (trace) => {
        for (let request = 1; request <= 50; request++) {
            trace.allocate("aten::mm", 10 * request, MIB, request);
            trace.fail(10 * request + 5, (1000 - request) * MIB);
        }
        trace.memory(506, -MIB, 1);
    });
    tracepeak("plot", "failing.json", "-o", "failing.html");
    const page = await open(t, "failing.html");
    await click(page, 0.998, 0.05);
    assert.match(await page.locator("#details").textContent(), /Out of memory with 50\.00 MiB.*950\.0 MiB/);
    assert.match(await page.locator("#failure").textContent(), /^7\.00 MiB was reserved but unused.*999\.0 MiB/s);
});

test("a page opens on a failed request, with the words of explain --at oom", async (t) => {
    const files = [
        [FRAGMENTED, /It was fragmentation.*expandable_segments:True.*54\.00 MiB free.*LogSoftmaxBackward0/],
        [`${SYNTHETIC}/fp32/synthetic-oom.json.gz`, /reserved but unused.*184\.0 MiB.*16\.00 GiB.*aten::_softmax/],
    ];
    for (const [file, expected] of files) {
        tracepeak("plot", file, "-o", "why.html");
        const page = await open(t, "why.html");
        const details = (await page.locator("#details").textContent()).replace(/\s+/g, " ");
        assert.match(details, /^Out of memory with \S+ GiB on cuda:0 /);
        assert.match(details, expected);
        const printed = tracepeak("explain", file, "--at", "oom").replace(/\s+/g, " ");
        for (const words of await page.locator("#failure :is(p, td)").allTextContents()) {
            assert.ok(printed.includes(words), words);
        }
    }
});
