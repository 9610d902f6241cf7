// Usage: measure.js PAGE. It prints how long the page takes to open, and to redraw after a zoom.

import { pathToFileURL } from "node:url";
import { LAPTOP, launch } from "./browser.js";

const ROUNDS = 7;

/** Runs in the page. Reading a pixel makes the browser paint what it has only noted so far. */
function timeZooms() {
    const paint = () =>
        document.querySelectorAll("canvas").forEach((canvas) => canvas.getContext("2d").getImageData(0, 0, 1, 1));
    const keys = [..."++++++++--------"];
    return keys.map((key) => {
        const start = performance.now();
        document.dispatchEvent(new KeyboardEvent("keydown", { key }));
        paint();
        return performance.now() - start;
    });
}

function report(what, times) {
    times.sort((first, second) => first - second);
    const median = times[times.length >> 1];
    console.log(`${what.padEnd(16)} median ${median.toFixed(0)} ms, slowest ${times.at(-1).toFixed(0)} ms`);
}

const browser = await launch();
const times = { opening: [], "zoom, lines": [], "zoom, roles": [] };
for (let round = 0; round < ROUNDS; round++) {
    const page = await browser.newPage({ viewport: LAPTOP });
    await page.goto(pathToFileURL(process.argv[2]).href);
    const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
    times.opening.push(await page.evaluate(drawn));
    times["zoom, lines"].push(...(await page.evaluate(timeZooms)));
    await page.locator("#roles").click();
    times["zoom, roles"].push(...(await page.evaluate(timeZooms)));
    await page.close();
}
await browser.close();
Object.entries(times).forEach(([what, taken]) => report(what, taken));
