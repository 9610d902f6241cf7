// Runs tracepeak in a folder of its own, and opens what it wrote in a browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { LAPTOP, launch } from "./browser.js";

export const SAMPLES = fileURLToPath(new URL("../../traces", import.meta.url));
export const SYNTHETIC = fileURLToPath(new URL("../synthetic", import.meta.url));
export const FOLDER = mkdtempSync(join(tmpdir(), "tracepeak-page-"));

// The space around a chart's axes, in pixels.
const LEFT_MARGIN = 46;
const RIGHT_MARGIN = 10;

const browser = await launch();

after(async () => {
    await browser.close();
    rmSync(FOLDER, { recursive: true });
});

const environment = { ...process.env, PATH: `${resolve(process.env.TRACEPEAK_BUILD)}:${process.env.PATH}` };
const options = { cwd: FOLDER, env: environment, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 };

export function tracepeak(...words) {
    return execFileSync("tracepeak", words, options);
}

/** As a user would who pastes it. */
export function shell(command) {
    return execFileSync("sh", ["-c", command], options);
}

export function explain(...words) {
    return JSON.parse(tracepeak("explain", ...words, "--top", "0", "--format", "json"));
}

/** The test then fails on any message in the console, and on any request but that for a page in the folder. */
export async function open(test, address, settings = {}) {
    const page = await browser.newPage({ viewport: LAPTOP, ...settings });
    const complaints = [];
    page.on("pageerror", (error) => complaints.push(String(error)));
    page.on("console", (message) => complaints.push(message.text()));
    page.on("request", (request) => {
        if (!request.isNavigationRequest() || !request.url().startsWith(pathToFileURL(FOLDER).href)) {
            complaints.push(`request for ${request.url()}`);
        }
    });
    test.after(async () => {
        await page.close();
        assert.deepEqual(complaints, []);
    });
    page.setDefaultTimeout(20000);
    await page.goto(new URL(address, pathToFileURL(`${FOLDER}/`)).href);
    return page;
}

/** A point of a chart: `across` from 0 at the left of its axes to 1 at their right, and `down` likewise. */
export async function spot(page, across, down = 0.5, chart = 0) {
    const box = await page.locator("canvas").nth(chart).boundingBox();
    const width = box.width - LEFT_MARGIN - RIGHT_MARGIN;
    return [box.x + LEFT_MARGIN + across * width, box.y + down * box.height];
}

export async function click(page, across, down, chart) {
    await page.mouse.click(...(await spot(page, across, down, chart)));
}

export async function drag(page, from, to) {
    await page.mouse.move(...(await spot(page, from)));
    await page.mouse.down();
    await page.mouse.move(...(await spot(page, to)), { steps: 3 });
    await page.mouse.up();
}

/** The fragment's fields, once `action` has changed them. */
export async function fragmentAfter(page, action) {
    const before = await page.evaluate(() => location.hash);
    await action();
    await page.waitForFunction((old) => location.hash !== old, before);
    return Object.fromEntries(new URLSearchParams((await page.evaluate(() => location.hash)).slice(1)));
}

export async function chosen(page) {
    const { bytes, time } = await page.locator("#level").evaluate((level) => ({ ...level.dataset }));
    return { level: Number(bytes), time: Number(time) };
}

/** The rows of the table `roles`, `owners` or `blocks`, each as its name and its figures in bytes. */
export function rowsOf(page, kind) {
    return page.locator(`table.${kind} > tbody > tr:not(.opened)`).evaluateAll((rows) =>
        rows.map((row) => {
            const [bytes, change] = [...row.querySelectorAll("[data-bytes]")].map((cell) => Number(cell.dataset.bytes));
            return { name: row.cells[0].textContent, bytes, change };
        }),
    );
}

export function sumOf(rows, field = "bytes") {
    return rows.reduce((sum, row) => sum + (row[field] ?? 0), 0);
}

/** Where a chart has about that colour, as parts of its width and height. */
export function pixelsOf(page, colour, chart = 0) {
    const find = (canvas, wanted) => {
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
        const found = [];
        for (let at = 0; at < data.length; at += 4) {
            if (data[at + 3] > 100 && wanted.every((channel, place) => Math.abs(data[at + place] - channel) < 24)) {
                const pixel = at / 4;
                found.push([(pixel % canvas.width) / canvas.width, Math.floor(pixel / canvas.width) / canvas.height]);
            }
        }
        return found;
    };
    return page.locator("canvas").nth(chart).evaluate(find, colour);
}

// Of src/chart/palette.h.
export const BLUE = [0x00, 0x72, 0xb2];
export const ORANGE = [0xd5, 0x5e, 0x00];
export const GREEN = [0x00, 0x9e, 0x73];
export const RED = [0xb3, 0x00, 0x1b];
