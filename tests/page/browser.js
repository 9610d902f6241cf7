import { chromium } from "playwright-core";

export const LAPTOP = { width: 1440, height: 900 };

export function launch() {
    return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
}
