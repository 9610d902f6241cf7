import { chromium, firefox } from "playwright-core";

export const LAPTOP = { width: 1440, height: 900 };

export const IS_FIREFOX = process.env.PAGE_BROWSER === "firefox";

export function launch() {
    if (IS_FIREFOX) {
        // Playwright 1.66 opens no page in Firefox 153, which lacks its command emulation.setMediaFeaturesOverride.
        // This channel drives an ordinary Firefox, and not Playwright's own build.
        return firefox.launch({
            channel: "moz-firefox",
            executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
        });
    }
    return chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
}
