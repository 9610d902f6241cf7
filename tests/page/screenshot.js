// Usage: screenshot.js PAGE PICTURE. It shows the page by role, with its largest owner open.

import { pathToFileURL } from "node:url";
import { LAPTOP, launch } from "./browser.js";

const [file, picture] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ viewport: LAPTOP });
await page.goto(`${pathToFileURL(file)}#show=roles`);
await page.locator(".owners button").first().click();
await page.mouse.move(380, 330);
await page.screenshot({ path: picture });
await browser.close();
