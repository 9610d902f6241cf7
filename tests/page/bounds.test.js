// Runs with more than a page can hold.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import {
    BLUE,
    chosen,
    click,
    drag,
    explain,
    FOLDER,
    open,
    pixelsOf,
    rowsOf,
    shell,
    spot,
    tracepeak,
} from "./harness.js";
import { MIB, writeTrace } from "./synthetic.js";

const LARGEST_PAGE = 5e6;
const PAIRS = 500000;

// A million events. The spike is lower than the peak at the start, so no mark gives it away.
writeTrace(`${FOLDER}/spike.json`, (trace) => {
    trace.allocate("aten::weights", 1, 10 * MIB, 1);
    for (let pair = 1; pair <= PAIRS; pair++) {
        let bytes = MIB + (pair % 1000) * 512;
        if (pair === 1 || pair === 0.7 * PAIRS) {
            bytes = pair === 1 ? 100 * MIB : 80 * MIB;
            trace.span("cpu_op", pair === 1 ? "aten::first" : "aten::spike", 4 * pair, 1);
        }
        trace.memory(4 * pair + 0.5, bytes, 2);
        trace.memory(4 * pair + 2, -bytes, 2);
    }
});
tracepeak("plot", "spike.json", "-o", "spike.html");

test("a spike of one event among a million is visible, and a click names its owner", async (t) => {
    assert.ok(statSync(`${FOLDER}/spike.html`).size <= LARGEST_PAGE);
    const page = await open(t, "spike.html");
    const high = (await pixelsOf(page, BLUE)).filter(([across, down]) => across > 0.2 && down < 0.7);
    assert.ok(high.length > 150 && high.every(([across]) => Math.abs(across - 0.71) < 0.01));
    assert.ok(await page.locator("#resolution").isHidden());

    await click(page, 0.703);
    assert.equal((await chosen(page)).level, 90 * MIB);
    assert.equal(await page.locator("#cause").textContent(), "aten::spike");
    assert.equal((await rowsOf(page, "owners"))[0].name, "aten::spike");
});

test("past its resolution the page says so, keeps the spike, and its command draws every event", async (t) => {
    const page = await open(t, "spike.html");
    await drag(page, 0.68, 0.72);
    await drag(page, 0.45, 0.55);
    assert.match(await page.locator("#resolution").textContent(), /past the page's resolution/);
    const [[across]] = await pixelsOf(page, BLUE);
    const { width } = await page.locator("canvas").boundingBox();
    await page.locator("canvas").click({ position: { x: across * width, y: 100 } });
    assert.equal((await chosen(page)).level, 90 * MIB);

    shell(await page.locator("#resolution code").textContent());
    const exact = await open(t, "window.html");
    assert.equal((await chosen(exact)).level, 90 * MIB);
    await drag(exact, 0.49, 0.51);
    await drag(exact, 0.45, 0.55);
    assert.ok(await exact.locator("#resolution").isHidden());
});

test("a level that lasts can be asked about, however busy the time before it", async (t) => {
    writeTrace(`${FOLDER}/pause.json`, (trace) => {
        for (let pair = 1; pair <= 50000; pair++) {
            trace.allocate("aten::busy", 2 * pair, 5 * MIB, 2);
            if (pair === 25000) {
                trace.allocate("aten::kept", 2 * pair + 1, MIB, 3);
            }
            trace.memory(2 * pair + 1.75, -5 * MIB, 2);
        }
        trace.memory(1e6, -MIB, 3);
    });
    tracepeak("plot", "pause.json", "-o", "pause.html");
    const page = await open(t, "pause.html");
    await click(page, 0.5);
    assert.deepEqual(await rowsOf(page, "owners"), [{ name: "aten::kept", bytes: MIB, change: undefined }]);
});

test("with very many owners of long names, the page stays small and its rows add up", async (t) => {
    const count = 60000;
    writeTrace(`${FOLDER}/owners.json`, (trace) => {
        for (let block = 1; block <= count; block++) {
            trace.allocate(`${block}::${"long".repeat(100)}`, 2 * block, 512 * block, block);
        }
    });
    tracepeak("plot", "owners.json", "-o", "owners.html");
    assert.ok(statSync(`${FOLDER}/owners.html`).size <= LARGEST_PAGE);
    const page = await open(t, "owners.html");
    assert.equal((await chosen(page)).level, (512 * count * (count + 1)) / 2);
    assert.equal((await rowsOf(page, "owners")).at(-1).name, "(59,980 others)");

    await click(page, 0.4);
    const { level, time } = await chosen(page);
    assert.equal(level, explain("owners.json", "--at", `${time}ns`).moments[0].allocated_bytes);
    const blocks = time / 2000 + 1;
    const owners = await rowsOf(page, "owners");
    assert.equal(owners[0].bytes, 512 * blocks);
    assert.equal(owners.at(-1).bytes, (512 * (blocks - 20) * (blocks - 19)) / 2);
    assert.deepEqual(await rowsOf(page, "roles"), [{ name: "persistent", bytes: level, change: undefined }]);
});

test("a level that lasts is still a moment once the page has been made coarser", async (t) => {
    for (const before of [5000, 5001, 5002, 5003]) {
        writeTrace(`${FOLDER}/coarse.json`, (trace) => {
            // The names are so long that the moments do not fit.
            for (let event = 0; event < 11600; event++) {
                const time = 100 + 2 * event + (event > before ? 1e6 : 0);
                if (event % 2) {
                    trace.memory(time, -5 * MIB, 2);
                } else {
                    trace.allocate(`${event}${"𝑥".repeat(190)}`, time, 5 * MIB, 2);
                }
            }
        });
        tracepeak("plot", "coarse.json", "-o", "coarse.html");
        const page = await open(t, "coarse.html");
        const [, data] = readFileSync(`${FOLDER}/coarse.html`, "utf8").match(/application\/json">(.*?)<\/script>/s);
        assert.ok(JSON.parse(data).runs[0].data.devices[0].eventRanges.length < 10000);
        await click(page, 0.5);
        assert.equal((await chosen(page)).level, explain("coarse.json", "--at", "500ms").moments[0].allocated_bytes);
    }
});

test("runs share the size of a page, also where each file holds several processes", () => {
    for (const name of ["a", "b", "c"]) {
        writeTrace(`${FOLDER}/merged-${name}.json`, (trace) => {
            for (trace.pid = 1; trace.pid <= 3; trace.pid++) {
                trace.total = 0;
                for (let block = 1; block <= 12000; block++) {
                    trace.allocate(`aten::${block % 30}`, 2 * block, 1e9 + block, block);
                }
            }
        });
    }
    tracepeak("plot", "merged-a.json", "merged-b.json", "merged-c.json", "-o", "merged.html");
    assert.ok(statSync(`${FOLDER}/merged.html`).size <= 3 * LARGEST_PAGE);
});

test("the pairs of owners count towards the size of a page", () => {
    writeTrace(`${FOLDER}/turnover0.json`, (trace) => {
        const size = (block) => 1e9 + block;
        for (let block = 0; block < 120000; block++) {
            trace.allocate(`o${block}`, 4 * block, size(block), block + 1);
            if (block >= 200) {
                trace.memory(4 * block + 2, -size(block - 200), block - 199);
            }
        }
    });
    const files = [0, 1, 2, 3, 4, 5].map((run) => `turnover${run}.json`);
    files.slice(1).forEach((file) => copyFileSync(`${FOLDER}/${files[0]}`, `${FOLDER}/${file}`));
    tracepeak("plot", ...files, "-o", "turnover.html");
    assert.ok(statSync(`${FOLDER}/turnover.html`).size <= 3 * LARGEST_PAGE);
});

test("long names are shortened in the stack of a failed request too", async (t) => {
    writeTrace(`${FOLDER}/wordy.json`, (trace) => {
        trace.allocate("aten::mm", 1, MIB, 1);
        trace.span("cpu_op", "long".repeat(10000), 5, 10);
        trace.fail(10, MIB);
    });
    tracepeak("plot", "wordy.json", "-o", "wordy.html");
    const frame = await (await open(t, "wordy.html")).locator("#failure .detail").textContent();
    assert.ok(frame.startsWith("long") && frame.length < 250);
});

test("long names that differ only in their middle stay apart", async (t) => {
    writeTrace(`${FOLDER}/alike.json`, (trace) => {
        trace.allocate(`${"a".repeat(200)}1${"z".repeat(200)}`, 2, 7 * MIB, 1);
        trace.allocate(`${"a".repeat(200)}2${"z".repeat(200)}`, 4, 3 * MIB, 2);
    });
    copyFileSync(`${FOLDER}/alike.json`, `${FOLDER}/twin.json`);
    tracepeak("plot", "alike.json", "twin.json", "-o", "alike.html");
    const rows = await rowsOf(await open(t, "alike.html"), "owners");
    assert.deepEqual(
        rows.map((row) => row.change),
        [0, 0],
    );
});

test("after a spike among merged events the tip has the line's level, also once a key has zoomed", async (t) => {
    // Each burst of 20 events is one range, and the pauses are too short to be moments.
    writeTrace(`${FOLDER}/bursts.json`, (trace) => {
        trace.allocate("aten::weights", 0, 100 * MIB, 1);
        for (let burst = 2; burst <= 5700; burst++) {
            for (let pair = 0; pair < 10; pair++) {
                trace.memory(1000 * burst + 0.5 + pair, 40 * MIB, 2);
                trace.memory(1000 * burst + 1 + pair, -40 * MIB, 2);
            }
        }
        trace.memory(7e6, -100 * MIB, 1);
    });
    tracepeak("plot", "bursts.json", "-o", "bursts.html");
    const page = await open(t, "bursts.html#from=1000000000&to=1004000000");
    const tip = page.locator(".tip strong");
    await page.mouse.move(...(await spot(page, 0.375)));
    assert.equal(await tip.textContent(), "100.0 MiB");
    await page.mouse.move(...(await spot(page, 0.5)));
    assert.equal(await tip.textContent(), "140.0 MiB");

    await page.mouse.move(...(await spot(page, 0.375)));
    await page.keyboard.press("0");
    assert.equal(await tip.textContent(), "140.0 MiB");
    await page.getByRole("button", { name: "Roles" }).click();
    assert.match(await page.locator(".legend").textContent(), /only the level is known/);
});
