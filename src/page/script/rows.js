// The rows of a moment's tables, which always add up to its level.

import { cssColour, formatAmount, themeColour } from "./format.js";

export const OLDER_ROW = "(before the trace)";

/** @param {number[]} sizes */
export function sumOf(sizes) {
    return sizes.reduce((sum, size) => sum + size, 0);
}

/**
 * What the totals have that no block accounts for.
 * @param {Stretch} stretch
 */
function unaccountedOf(stretch) {
    return stretch.level - stretch.older - sumOf(stretch.roles);
}

/**
 * @param {PageData} page
 * @param {Stretch} stretch
 * @returns {Row[]} all roles, in their order
 */
function allRoleRows(page, stretch) {
    return [
        { name: OLDER_ROW, bytes: stretch.older, colour: themeColour("older") },
        ...page.roles.map((role, place) => ({
            name: role.name,
            bytes: stretch.roles[place],
            colour: cssColour(role.colour),
        })),
        { name: "(unaccounted)", bytes: unaccountedOf(stretch), colour: themeColour("grid") },
    ];
}

/**
 * @param {PageData} page
 * @param {Stretch} stretch
 * @param {Stretch | undefined} reference
 */
export function roleRows(page, stretch, reference) {
    const rows = allRoleRows(page, stretch);
    if (reference) {
        allRoleRows(page, reference).forEach((row, place) => {
            rows[place].change = rows[place].bytes - row.bytes;
        });
    }
    return rows.filter((row) => row.bytes !== 0 || row.change).sort((first, second) => second.bytes - first.bytes);
}

/**
 * @param {RunData} run
 * @param {Stretch} stretch
 * @returns {{rows: Row[], unlisted: number}} the rows that the page has, and the number of owners without one
 */
function listedOwners(run, stretch) {
    /** @type {Row[]} */
    const rows = [
        { name: OLDER_ROW, bytes: stretch.older },
        { name: "(unaccounted)", bytes: unaccountedOf(stretch) },
    ];
    for (let place = 0; place < stretch.owners.length; place += 2) {
        const owner = stretch.owners[place];
        rows.push({ name: run.data.texts[owner], bytes: stretch.owners[place + 1], owner });
    }
    return { rows, unlisted: stretch.ownerCount - stretch.owners.length / 2 };
}

/**
 * Gives each row the name under which it is looked for in the other run. An edit moves the lines below it, so a line
 * counts only where it tells two owners of one run apart.
 * @param {RunData[]} runs
 * @returns {(name: string) => string}
 */
function commonNames(runs) {
    const withoutLine = (/** @type {string} */ name) => name.replace(/\(\d+\): /, ": ");
    const shared = new Set();
    for (const run of runs) {
        const seen = new Set();
        for (const name of run.data.texts.map(withoutLine)) {
            (seen.has(name) ? shared : seen).add(name);
        }
    }
    return (name) => (shared.has(withoutLine(name)) ? name : withoutLine(name));
}

/**
 * An owner that the other side does not list has 0 there only if that side lists all. Otherwise its change is not
 * known, and is left to the last row.
 * @param {{rows: Row[], unlisted: number}} now
 * @param {{rows: Row[], unlisted: number}} before
 * @param {(name: string) => string} commonName
 */
function setChanges(now, before, commonName) {
    const earlier = new Map(before.rows.map((row) => [commonName(row.name), row]));
    for (const row of now.rows) {
        const match = earlier.get(commonName(row.name));
        earlier.delete(commonName(row.name));
        if (match || before.unlisted === 0) {
            row.change = row.bytes - (match?.bytes ?? 0);
        }
    }
    if (now.unlisted === 0) {
        now.rows.push(...[...earlier.values()].map((row) => ({ name: row.name, bytes: 0, change: -row.bytes })));
    }
}

/**
 * @param {{run: RunData, stretch: Stretch}} side
 * @param {{run: RunData, stretch: Stretch} | undefined} reference
 */
export function ownerRows({ run, stretch }, reference) {
    const now = listedOwners(run, stretch);
    if (reference) {
        setChanges(now, listedOwners(reference.run, reference.stretch), commonNames([run, reference.run]));
    }
    const rows = now.rows
        .filter((row) => row.bytes !== 0 || row.change)
        .sort((first, second) => second.bytes - first.bytes);

    /** @type {Row} */
    const rest = {
        name: now.unlisted > 0 ? `(${formatAmount(now.unlisted, "other")})` : "(others)",
        bytes: stretch.level - sumOf(rows.map((row) => row.bytes)),
    };
    if (reference) {
        rest.change = stretch.level - reference.stretch.level - sumOf(rows.map((row) => row.change ?? 0));
    }
    return rest.bytes !== 0 || rest.change ? [...rows, rest] : rows;
}

/**
 * An owner's blocks at a moment that the page has, largest first.
 * @param {Series} series
 * @param {number} place
 * @param {number} owner
 */
export function blocksOf(series, place, owner) {
    const live = series.device.blocks.filter(([, first, end, its]) => its === owner && first <= place && place < end);
    return live.sort(([first], [second]) => second - first);
}
