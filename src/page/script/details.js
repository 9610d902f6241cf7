// What is live at the chosen moment: sentences, the roles and the owners, and one owner's stack and blocks.

import { explainCommand } from "./commands.js";
import {
    button,
    element,
    formatAmount,
    formatBytes,
    formatChange,
    formatMoment,
    formatTime,
    swatch,
} from "./format.js";
import { blocksOf, ownerRows, roleRows, stackOf, sumOf } from "./rows.js";
import { clamp, endOf, matchEventRange, placesOf } from "./series.js";
import { chosenMoment, counterpartOf } from "./view.js";

const MOST_LISTED_BLOCKS = 8;

/**
 * @param {number | undefined} bytes
 * @param {(bytes: number) => string} format
 * @param {string} [kind]
 */
function bytesCell(bytes, format, kind = "") {
    if (bytes === undefined) {
        return element("td", { class: "figure muted", title: "The other run has too many owners to tell" }, "?");
    }
    const exact = { "data-bytes": String(bytes), title: formatAmount(bytes, "byte") };
    return element("td", { class: `figure ${kind}`, ...exact }, format(bytes));
}

/** @param {number | undefined} change */
function changeCell(change) {
    const kinds = ["down", "muted", "up"];
    return bytesCell(change, formatChange, kinds[Math.sign(change ?? 0) + 1]);
}

/**
 * @param {string} kind
 * @param {string[]} headings all but the first stand over figures
 * @param {HTMLElement[]} rows
 */
function table(kind, headings, rows) {
    const cells = headings.map((heading, place) => element("th", place > 0 ? { class: "figure" } : {}, heading));
    return element(
        "table",
        { class: kind },
        element("thead", {}, element("tr", {}, ...cells)),
        element("tbody", {}, ...rows),
    );
}

/**
 * @param {Row} row
 * @param {Node | string} name
 * @param {number} level
 * @param {boolean} hasReference
 */
function tableRow(row, name, level, hasReference) {
    const share = level > 0 ? row.bytes / level : 0;
    const last = hasReference
        ? changeCell(row.change)
        : element("td", { class: "figure muted" }, `${(100 * share).toFixed(1)}%`);
    const first = element("td", { class: "name", style: `--share: ${clamp(100 * share, 0, 100)}%` }, name);
    if (row.colour) {
        first.prepend(swatch(row.colour));
    }
    return element("tr", {}, first, bytesCell(row.bytes, formatBytes), last);
}

/**
 * @param {Explorer} explorer
 * @param {Row} row
 * @param {number} owner
 */
function blockTable(explorer, row, owner) {
    const { series, place } = chosenMoment(explorer);
    const { texts, hasClock } = series.run.data;
    const blocks = blocksOf(series, place, owner).slice(0, MOST_LISTED_BLOCKS);
    const rows = blocks.map(([size, , , , operator, role, time]) => {
        const what = [texts[operator], explorer.page.roles[role].name].filter(Boolean).join(", ");
        const age = hasClock && time !== null ? formatTime(series.eventRanges[place].time - time) : "-";
        return element(
            "tr",
            {},
            element("td", {}, what),
            bytesCell(size, formatBytes),
            element("td", { class: "figure" }, age),
        );
    });
    const rest = row.bytes - sumOf(blocks.map(([size]) => size));
    if (rest !== 0) {
        const name = blocks.length > 0 ? "(its other blocks)" : "(blocks that the page does not keep singly)";
        rows.push(
            element("tr", {}, element("td", { class: "muted" }, name), bytesCell(rest, formatBytes), element("td", {})),
        );
    }
    return table("blocks", ["block", "size", "age"], rows);
}

/**
 * @param {Explorer} explorer
 * @param {Row} row
 * @param {number} owner
 */
function openedOwner(explorer, row, owner) {
    const { series, place } = chosenMoment(explorer);
    const [largest] = blocksOf(series, place, owner);
    const frames = (largest ? stackOf(series.run, largest) : []).map((frame) => element("li", {}, frame));
    const cell = element("td", { colspan: "3" }, blockTable(explorer, row, owner));
    if (frames.length > 0) {
        const lead = element("p", { class: "muted" }, "The first of these blocks was allocated in:");
        cell.append(lead, element("ol", { class: "stack" }, ...frames));
    }
    return element("tr", { class: "opened" }, cell);
}

/**
 * @param {Explorer} explorer
 * @param {Row} row
 * @param {number} level
 * @param {boolean} hasReference
 */
function ownerTableRows(explorer, row, level, hasReference) {
    const { owner } = row;
    if (owner === undefined) {
        return [tableRow(row, row.name, level, hasReference)];
    }
    const isOpen = explorer.view.owner === owner;
    const id = `owner-${owner}`;
    const heightOnScreen = () => document.getElementById(id)?.getBoundingClientRect().top ?? 0;
    const toggle = () => {
        // An owner above that closes would take this one away from under the pointer.
        const before = heightOnScreen();
        explorer.update({ owner: isOpen ? null : owner });
        scrollBy(0, heightOnScreen() - before);
    };
    const opener = button(row.name, toggle, { id, "aria-expanded": String(isOpen) });
    const rows = [tableRow(row, opener, level, hasReference)];
    return isOpen ? [...rows, openedOwner(explorer, row, owner)] : rows;
}

/**
 * The peak is compared with the reference's peak, and any other moment against the same place on the axis.
 * @param {Explorer} explorer
 */
function referenceMoment(explorer) {
    const { series, place } = chosenMoment(explorer);
    const counterpart = counterpartOf(explorer, series);
    if (!counterpart) {
        return undefined;
    }
    const { axis } = explorer.view;
    const { at } = placesOf(series, axis)[place];
    const isPeak = place === series.peak;
    if (!isPeak && at > endOf(counterpart, axis)) {
        return undefined;
    }
    const match = isPeak ? counterpart.peak : matchEventRange({ series, place }, counterpart, axis);
    return {
        series: counterpart,
        place: match,
        run: counterpart.run,
        eventRange: counterpart.eventRanges[match],
        isPeak,
    };
}

/**
 * The same words as in the shell's sentences.
 * @param {string} phase
 * @param {boolean} hasActivations
 */
function describePhase(phase, hasActivations) {
    if (phase === "(backward)") {
        return "in the backward pass";
    }
    if (phase === "(forward and other)") {
        return hasActivations ? "in the forward pass" : "in the forward pass or other code";
    }
    const optimizer = /^Optimizer\.step#(.+)/.exec(phase);
    return optimizer ? `in ${optimizer[1]}` : `in the phase "${phase}"`;
}

/**
 * Such as " at 1.20 s, in the backward pass".
 * @param {PageData} page
 * @param {RunData} run
 * @param {EventRange} eventRange
 */
function describeWhen(page, run, eventRange) {
    const time = run.data.hasClock ? ` at ${formatMoment(eventRange.time)}` : "";
    if (eventRange.phase < 0) {
        return time;
    }
    const activations = page.roles.findIndex((role) => role.name === "activations");
    return `${time}, ${describePhase(run.data.texts[eventRange.phase], eventRange.roles[activations] > 0)}`;
}

/**
 * @param {PageData} page
 * @param {Series} series
 * @param {number} place
 */
function describeMoment(page, series, place) {
    const eventRange = series.eventRanges[place];
    const isFailure = series.device.failures.includes(place);
    let opening = place === series.peak ? "The peak is" : "The memory in use is";
    if (isFailure) {
        opening = "Out of memory with";
    }
    const exact = { id: "level", "data-bytes": String(eventRange.level), "data-time": String(eventRange.time) };
    const words = [
        `${opening} `,
        element("strong", exact, formatBytes(eventRange.level)),
        `${isFailure ? ` on ${series.device.name}` : ""}${describeWhen(page, series.run, eventRange)}.`,
    ];
    if (series.line.offset !== 0) {
        words.push(` That is ${formatChange(eventRange.level - series.line.offset)} from the baseline.`);
    }
    if (eventRange.cause >= 0) {
        const subject = isFailure
            ? `The request for ${formatBytes(eventRange.bytes)} came from`
            : `The last ${formatBytes(eventRange.bytes)} went to`;
        words.push(` ${subject} `, element("span", { id: "cause" }, series.run.data.texts[eventRange.cause]), ".");
    }
    return element("p", { "aria-live": "polite" }, ...words);
}

/**
 * The page has explain's words on a device's first failed request. Of a later one it has only the totals.
 * @param {PageData} page
 * @param {Series} series
 * @param {number} place
 */
function explainFailure(page, series, place) {
    const holder = element("div", { id: "failure" });
    const [first] = series.device.failures;
    if (place !== first) {
        const { reserved, level } = series.eventRanges[place];
        const unused = reserved > 0 ? `${formatBytes(reserved - level)} was reserved but unused. ` : "";
        const when = describeWhen(page, series.run, series.eventRanges[first]);
        holder.append(element("p", {}, `${unused}The rest is about the first request that failed${when}.`));
    }
    const words = document.getElementById(`failure-${series.runPlace}-${series.line.device}`);
    if (words instanceof HTMLTemplateElement) {
        holder.append(words.content.cloneNode(true));
    }
    return holder;
}

/** @param {{run: RunData, eventRange: EventRange, isPeak: boolean}} reference */
function nameReference({ run, eventRange, isPeak }) {
    if (isPeak) {
        return `the peak of ${run.label}`;
    }
    if (eventRange.events <= 1) {
        return `${run.label} at the same place`;
    }
    const range = run.data.hasClock ? `, from ${formatMoment(eventRange.from)} to ${formatMoment(eventRange.to)}` : "";
    return `the highest of ${formatAmount(eventRange.events, "event")} of ${run.label} around that place${range}`;
}

/**
 * Empty unless the reader could expect a change.
 * @param {Explorer} explorer
 * @param {Series} series
 */
function explainNoChange(explorer, series) {
    const counterpart = counterpartOf(explorer, series);
    if (counterpart) {
        return `${counterpart.run.label} has ended by then, so there is no change to show.`;
    }
    const isReference = explorer.page.runs.some((run) => run.reference === series.runPlace);
    return isReference ? "This run is the reference. Choose another to see what changed." : "";
}

/**
 * @param {PageData} page
 * @param {EventRange} eventRange
 * @param {{run: RunData, eventRange: EventRange, isPeak: boolean}} reference
 */
function describeChange(page, eventRange, reference) {
    const change = eventRange.level - reference.eventRange.level;
    const which = nameReference(reference);
    const size = change === 0 ? "The same as" : `${formatBytes(Math.abs(change))} ${change > 0 ? "above" : "below"}`;
    return element(
        "p",
        { id: "change" },
        `${size} ${which}: ${formatBytes(reference.eventRange.level)}${describeWhen(page, reference.run, reference.eventRange)}.`,
    );
}

/** @param {boolean} hasReference */
function lastHeading(hasReference) {
    return hasReference ? "change" : "share";
}

/**
 * @param {PageData} page
 * @param {EventRange} eventRange
 * @param {EventRange | undefined} reference
 */
function roleTable(page, eventRange, reference) {
    const hasReference = reference !== undefined;
    const rows = roleRows(page, eventRange, reference).map((row) =>
        tableRow(row, row.name, eventRange.level, hasReference),
    );
    return table("roles", ["role", "size", lastHeading(hasReference)], rows);
}

/**
 * @param {Explorer} explorer
 * @param {Moment | undefined} reference
 */
function ownerTable(explorer, reference) {
    const { series, place } = chosenMoment(explorer);
    const hasReference = reference !== undefined && series.run.ownerPairs !== null;
    const rows = ownerRows({ series, place }, hasReference ? reference : undefined).flatMap((row) =>
        ownerTableRows(explorer, row, series.eventRanges[place].level, hasReference),
    );
    return table("owners", ["owner", "size", lastHeading(hasReference)], rows);
}

/**
 * @param {Explorer} explorer
 * @param {HTMLElement} holder
 */
export function showDetails(explorer, holder) {
    const { series, place } = chosenMoment(explorer);
    const eventRange = series.eventRanges[place];
    const reference = referenceMoment(explorer);
    holder.replaceChildren(describeMoment(explorer.page, series, place));
    if (series.device.failures.includes(place)) {
        holder.append(explainFailure(explorer.page, series, place));
    }
    if (reference) {
        holder.append(describeChange(explorer.page, eventRange, reference));
    } else if (explainNoChange(explorer, series)) {
        holder.append(element("p", { class: "muted" }, explainNoChange(explorer, series)));
    }
    if (!series.run.data.hasBlocks) {
        holder.append(element("p", { class: "muted" }, "This is a counter, which does not say who holds the memory."));
        return;
    }
    if (eventRange.level !== 0 || reference?.eventRange.level) {
        holder.append(roleTable(explorer.page, eventRange, reference?.eventRange), ownerTable(explorer, reference));
    }
    const command = explainCommand(series, place);
    if (command) {
        holder.append(element("p", { class: "muted" }, "For savings and every row:"), element("code", {}, command));
    }
}
