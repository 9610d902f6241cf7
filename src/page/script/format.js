// Sizes and times in the words of the command line, and elements that hold them.

/**
 * As printf does it. toFixed would round a half up, and make 1.13 MiB of what the summary calls 1.12.
 * @param {number} value
 * @param {number} decimals
 */
function withDecimals(value, decimals) {
    const rounded = value.toFixed(decimals);
    const isHalf = (value * 2 ** (decimals + 1)) % 2 === 1;
    return isHalf && /[13579]$/.test(rounded) ? value.toFixed(decimals + 1).slice(0, -1) : rounded;
}

/**
 * With two decimals below 100, and one above.
 * @param {number} value
 * @param {number} base the size of each unit in the one before
 * @param {string[]} units
 */
function inLargestUnit(value, base, units) {
    let place = 0;
    let scaled = Math.abs(value);
    while (place + 1 < units.length && scaled >= base - 0.05) {
        scaled /= base;
        place++;
    }
    const sign = value < 0 ? "-" : "";
    if (place === 0) {
        return `${sign}${Math.round(scaled)} ${units[0]}`;
    }
    return `${sign}${withDecimals(scaled, scaled < 99.995 ? 2 : 1)} ${units[place]}`;
}

export const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
export const TIME_UNITS = ["ns", "us", "ms", "s"];

/** @param {number} bytes */
export function formatBytes(bytes) {
    return inLargestUnit(bytes, 1024, BYTE_UNITS);
}

/** @param {number} bytes */
export function formatChange(bytes) {
    return (bytes > 0 ? "+" : "") + formatBytes(bytes);
}

/** @param {number} nanoseconds */
export function formatTime(nanoseconds) {
    return inLargestUnit(nanoseconds, 1000, TIME_UNITS);
}

/**
 * To the microsecond at least, so that neighbours differ and `explain --at` can be asked.
 * @param {number} nanoseconds
 */
export function formatMoment(nanoseconds) {
    if (Math.abs(nanoseconds) >= 1e9) {
        return `${(nanoseconds / 1e9).toFixed(6)} s`;
    }
    return Math.abs(nanoseconds) >= 1e6 ? `${(nanoseconds / 1e6).toFixed(3)} ms` : formatTime(nanoseconds);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function formatAmount(count, noun) {
    return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Texts become text nodes, so no name from a trace is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
        made.setAttribute(name, value);
    }
    made.append(...children);
    return made;
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {Record<string, string>} [attributes]
 */
export function button(label, action, attributes = {}) {
    const made = element("button", { type: "button", ...attributes }, label);
    made.addEventListener("click", action);
    return made;
}

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/**
 * The pictures' darkest colours would vanish on a dark page, and are lightened there.
 * @param {number} colour
 */
export function cssColour(colour) {
    const channels = [colour >> 16, (colour >> 8) & 255, colour & 255];
    const brightness = 0.3 * channels[0] + 0.6 * channels[1] + 0.1 * channels[2];
    const lift = darkScheme.matches ? Math.max(0, (105 - brightness) / (255 - brightness)) : 0;
    return `rgb(${channels.map((channel) => Math.round(channel + (255 - channel) * lift)).join(" ")})`;
}

/** @param {string} name one of the colours that page.css defines */
export function themeColour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** @param {string} colour */
export function swatch(colour) {
    return element("span", { class: "swatch", style: `background: ${colour}` });
}
