// Zooming, choosing what is shown, and the keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { IS_FIREFOX } from "./browser.js";
import { BLUE, chosen, click, drag, fragmentAfter, GREEN, open, ORANGE, pixelsOf } from "./harness.js";
import { FOLDER, RED, SAMPLES, spot, SYNTHETIC, tracepeak } from "./harness.js";
import { writeDevices } from "./synthetic.js";

const RUNS = ["fp32", "mixed"].map((folder) => `${SYNTHETIC}/${folder}/synthetic-gpu.json.gz`);

tracepeak("plot", ...RUNS, "-o", "two.html");

function pictures(page) {
    return page.locator("canvas").evaluateAll((canvases) => canvases.map((canvas) => canvas.toDataURL()));
}

test("a drag zooms all axes, the address keeps the view, and Reset undoes it", async (t) => {
    const page = await open(t, "two.html");
    const whole = await pictures(page);
    assert.equal(whole.length, 2);
    const { from, to } = await fragmentAfter(page, () => drag(page, 0.25, 0.5));
    assert.ok(Math.abs(to / from - 2) < 0.02);
    const zoomed = await pictures(page);
    zoomed.forEach((picture, place) => assert.notEqual(picture, whole[place]));

    const again = await open(t, page.url());
    assert.deepEqual(await pictures(again), zoomed);

    await click(page, 0.5);
    const { time } = await chosen(page);
    assert.ok(time > from && time < to);
    await page.getByRole("button", { name: "Peak" }).click();
    await page.getByRole("button", { name: "Reset" }).click();
    await page.locator("#series").selectOption("1");
    assert.deepEqual(await pictures(page), whole);
});

test("a drag with Shift pans, and stops at the start", async (t) => {
    const page = await open(t, "two.html#from=200000000&to=300000000");
    await page.keyboard.down("Shift");
    const panned = await fragmentAfter(page, () => drag(page, 0.75, 0.25));
    assert.ok(Math.abs(panned.to - panned.from - 100e6) < 1);
    await page.waitForFunction(() => Math.abs(new URLSearchParams(location.hash).get("from") - 250e6) < 1e6);
    for (let count = 0; count < 4; count++) {
        await drag(page, 0.05, 0.95);
    }
    await page.waitForFunction(() => location.hash.includes("from=0&"));
});

test("a run can be hidden, but not the last one", async (t) => {
    const page = await open(t, "two.html");
    assert.ok((await pixelsOf(page, ORANGE)).length > 500);
    assert.equal((await fragmentAfter(page, () => page.getByLabel(/^mixed/).click())).hide, "1");
    assert.equal((await pixelsOf(page, ORANGE)).length, 0);
    assert.match(await page.locator("aside").textContent(), /^fp32, cuda:0|^fp32/);
    assert.ok(await page.getByLabel(/^fp32/).isDisabled());
    assert.ok(await page.getByLabel(/^fp32/).isChecked());
    assert.ok((await pixelsOf(page, BLUE)).length > 500);
});

test("lined up by step, a faster run is as long as a slower one", async (t) => {
    const page = await open(t, "two.html");
    const end = async (colour) => Math.max(...(await pixelsOf(page, colour)).map(([across]) => across));
    assert.ok((await end(BLUE)) - (await end(ORANGE)) > 0.15);
    await page.getByRole("button", { name: "Step" }).click();
    assert.ok(Math.abs((await end(BLUE)) - (await end(ORANGE))) < 0.03);
});

test("by role, each run has areas of its own", async (t) => {
    const page = await open(t, "two.html");
    assert.equal((await pixelsOf(page, GREEN)).length, 0);
    await page.getByRole("button", { name: "Roles" }).click();
    assert.deepEqual((await page.locator(".caption strong").allTextContents()).slice(0, 2), [
        "fp32, cuda:0",
        "mixed, cuda:0",
    ]);
    const [first, second] = [await pixelsOf(page, GREEN, 0), await pixelsOf(page, GREEN, 1)];
    assert.ok(second.length > 5000 && first.length > 1.5 * second.length);
    assert.match(await page.locator(".legend").textContent(), /activations/);
});

test("a failed request is a cross", async (t) => {
    tracepeak("plot", `${SYNTHETIC}/fp32/synthetic-fragmented.pickle.gz`, "-o", "oom.html");
    const crossed = await pixelsOf(await open(t, "oom.html"), RED);
    assert.ok(crossed.length > 20 && crossed.every(([across, down]) => across > 0.95 && down < 0.1));
});

test("the keyboard zooms, chooses a moment and opens an owner", async (t) => {
    const page = await open(t, "two.html");
    const peak = await chosen(page);
    for (let tabs = 0; (await page.evaluate(() => document.activeElement.id)) !== "stage"; tabs++) {
        assert.ok(tabs < 30);
        await page.keyboard.press("Tab");
    }
    const { from, to } = await fragmentAfter(page, () => page.keyboard.press("+"));
    assert.ok(from < peak.time && peak.time < to);
    await page.keyboard.press("ArrowRight");
    assert.ok((await chosen(page)).time > peak.time);
    await page.keyboard.press("p");
    assert.deepEqual(await chosen(page), peak);

    for (const key of ["Tab", "Tab", "Tab", "Enter"]) {
        await page.keyboard.press(key);
    }
    assert.equal(await page.locator(".opened").count(), 1);
    await page.keyboard.press("Enter");
    assert.equal(await page.locator(".opened").count(), 0);
});

test("a fragment that fits another page, or none, gives the first view", async (t) => {
    const first = await pictures(await open(t, "two.html"));
    const page = await open(t, "two.html#x=no&from=9&to=1&series=99&moment=-1&owner=1e9&hide=7,x");
    assert.deepEqual(await pictures(page), first);
});

test(
    "on a dark phone nothing is wider than the screen, and a tap chooses",
    { skip: IS_FIREFOX && "Playwright cannot make Firefox a phone" },
    async (t) => {
        const phone = { viewport: { width: 390, height: 844 }, colorScheme: "dark", hasTouch: true, isMobile: true };
        const page = await open(t, "two.html", phone);
        const peak = await chosen(page);
        await page.touchscreen.tap(...(await spot(page, 0.5)));
        assert.notEqual((await chosen(page)).time, peak.time);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
        assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(20, 23, 28)");
    },
);

test("a double click on a caption does not bring back a hidden run", async (t) => {
    const page = await open(t, "two.html");
    await click(page, 0.3);
    await page.getByLabel(/^mixed/).click();
    const shown = await page.locator("aside").textContent();
    await page.locator(".caption").first().dblclick();
    assert.equal(await page.locator("aside").textContent(), shown);
});

test("the zoom stays on the runs in sight, and on the same events on another axis", async (t) => {
    const page = await open(t, "two.html#series=0");
    await fragmentAfter(page, () => drag(page, 0.9, 0.99));
    await fragmentAfter(page, () => page.getByLabel(/^fp32/).click());
    assert.ok((await pixelsOf(page, ORANGE)).length > 100);

    const before = await fragmentAfter(page, () => page.keyboard.press("Shift+ArrowLeft"));
    const bySteps = await fragmentAfter(page, () => page.getByRole("button", { name: "Step" }).click());
    assert.ok(bySteps.to - bySteps.from < 1);
    const after = await fragmentAfter(page, () => page.getByRole("button", { name: "Time" }).click());
    assert.ok(Math.abs(after.from / before.from - 1) < 0.01 && Math.abs(after.to / before.to - 1) < 0.01);
});

test("an owner stays under the pointer when it opens and another closes", async (t) => {
    tracepeak("plot", `${SAMPLES}/baseline/transformer.json.gz`, "-o", "owners.html");
    const page = await open(t, "owners.html", { viewport: { width: 800, height: 400 } });
    const owners = page.locator(".owners button");
    await owners.first().click();
    await owners.nth(1).evaluate((owner) => owner.scrollIntoView({ block: "center" }));
    const before = await owners.nth(1).boundingBox();
    await owners.nth(1).click();
    assert.ok(Math.abs((await owners.nth(1).boundingBox()).y - before.y) < 2);
});

test("the GPUs of one run have a legend", async (t) => {
    writeDevices(`${FOLDER}/gpus.json`, { gpu: 100, second: 300 });
    tracepeak("plot", "gpus.json", "-o", "gpus.html");
    const legend = await (await open(t, "gpus.html")).locator(".caption .device").allTextContents();
    assert.deepEqual(legend, ["cuda:0 100.0 MiB", "cuda:1 300.0 MiB"]);
});

/** `unusual` has the ranks that differ from the rest. */
function openJob(t, name, count, unusual, ...options) {
    for (let rank = 0; rank < count; rank++) {
        writeDevices(`${FOLDER}/${name}/rank${rank}.json`, { gpu: 100 + rank, cpu: 10, ...unusual[rank] });
    }
    tracepeak("plot", name, "--ranks", ...options, "-o", `${name}.html`);
    return open(t, `${name}.html`);
}

test("the highest rank on each axis has the colour that the legend gives it", async (t) => {
    const page = await openJob(t, "colours", 16, { 3: { gpu: 500 }, 9: { cpu: 90 } });
    for (const [chart, rank] of [3, 9].entries()) {
        const swatch = page.locator(".runs label", { has: page.locator(`#run-${rank}`) }).locator(".swatch");
        const colour = await swatch.evaluate((made) => made.style.backgroundColor.match(/\d+/g).map(Number));
        assert.ok((await pixelsOf(page, colour, chart)).filter(([, down]) => down < 0.3).length > 100);
        assert.equal((await pixelsOf(page, colour, 1 - chart)).length, 0);
    }
});

test("a job opens on its worst rank", async (t) => {
    const level = async (...job) => (await openJob(t, ...job)).locator("#level").textContent();
    assert.equal(await level("first", 4, { 0: { gpu: 500 } }), "500.0 MiB");
    assert.equal(await level("split", 4, { 2: { gpu: 500 } }, "--split", "run"), "500.0 MiB");
    assert.equal(await level("failed", 4, { 1: { gpu: 50, fails: true } }), "50.00 MiB");
});

test("Tab passes a long list of runs in one step, and arrows move in it", async (t) => {
    const page = await openJob(t, "long", 16, {});
    const focused = () => page.evaluate(() => document.activeElement.id);
    await page.locator("#show-one").focus();
    await page.keyboard.press("Tab");
    await page.keyboard.press("ArrowLeft");
    assert.equal(await focused(), "run-14");
    await page.keyboard.press("Tab");
    assert.equal(await focused(), "stage");
});
