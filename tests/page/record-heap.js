// Records the sample of Chromium's own tracing: a page and a worker that fill their heaps.

import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { launch } from "./browser.js";

const PAGE = `<script>
    const fill = (kept, length) => kept.push(new Array(length).fill(0.5));
    const source = \`const kept = []; setInterval(() => kept.length < 8 && (\${fill})(kept, 200000), 20)\`;
    const worker = new Worker(URL.createObjectURL(new Blob([source])));
    const kept = [];
    setInterval(() => (kept.length < 12 ? fill(kept, 1000000) : (document.title = "done")), 20);
</script>`;

const browser = await launch();
const page = await browser.newPage();
await browser.startTracing(page, { categories: ["-*", "devtools.timeline", "disabled-by-default-devtools.timeline"] });
await page.setContent(PAGE);
await page.waitForFunction(() => document.title === "done");
const { traceEvents } = JSON.parse(await browser.stopTracing());
await browser.close();

// The browser's other processes, and the header, would only make the sample large and tell of the machine.
const { pid } = traceEvents.find((event) => event.name === "UpdateCounters");
const events = traceEvents.filter((event) => event.pid === pid && !event.name.startsWith("v8.parse"));
writeFileSync(process.argv[2], gzipSync(JSON.stringify({ traceEvents: events })));
