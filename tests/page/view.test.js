// Zooming, choosing what is shown, and the keyboard.

import assert from "node:assert/strict";
import { test } from "node:test";
import { BLUE, chosen, click, drag, fragmentAfter, GREEN, open, ORANGE, pixelsOf } from "./harness.js";
import { RED, SAMPLES, spot, tracepeak } from "./harness.js";

const RUNS = ["fp32", "mixed"].map((folder) => `${SAMPLES}/${folder}/synthetic-gpu.json.gz`);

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
    tracepeak("plot", `${SAMPLES}/fp32/synthetic-fragmented.pickle.gz`, "-o", "oom.html");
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

test("on a dark phone nothing is wider than the screen, and a tap chooses", async (t) => {
    const phone = { viewport: { width: 390, height: 844 }, colorScheme: "dark", hasTouch: true, isMobile: true };
    const page = await open(t, "two.html", phone);
    const peak = await chosen(page);
    await page.touchscreen.tap(...(await spot(page, 0.5)));
    assert.notEqual((await chosen(page)).time, peak.time);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(20, 23, 28)");
});
