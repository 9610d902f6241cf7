// The rows of a moment's tables, which always add up to its level.

import { cssColour, formatAmount, themeColour } from "./format.js";

export const OLDER_ROW = "(before the trace)";

/** @param {number[]} sizes */
export function sumOf(sizes) {
    return sizes.reduce((sum, size) => sum + size, 0);
}

/**
 * What the totals have that no block accounts for.
 * @param {EventRange} eventRange
 */
export function unaccountedOf(eventRange) {
    return eventRange.level - eventRange.older - sumOf(eventRange.roles);
}

/**
 * @param {PageData} page
 * @param {EventRange} eventRange
 * @returns {Row[]} all roles, in their order
 */
function allRoleRows(page, eventRange) {
    return [
        { name: OLDER_ROW, bytes: eventRange.older, colour: themeColour("older") },
        ...page.roles.map((role, place) => ({
            name: role.name,
            bytes: eventRange.roles[place],
            colour: cssColour(role.colour),
        })),
        { name: "(unaccounted)", bytes: unaccountedOf(eventRange), colour: themeColour("grid") },
    ];
}

/**
 * @param {PageData} page
 * @param {EventRange} eventRange
 * @param {EventRange | undefined} reference
 */
export function roleRows(page, eventRange, reference) {
    const rows = allRoleRows(page, eventRange);
    if (reference) {
        allRoleRows(page, reference).forEach((row, place) => {
            rows[place].change = rows[place].bytes - row.bytes;
        });
    }
    return rows.filter((row) => row.bytes !== 0 || row.change).sort((first, second) => second.bytes - first.bytes);
}

/**
 * @param {RunData} run
 * @param {EventRange} eventRange
 * @returns {{rows: Row[], unlisted: number}} the rows that the page has, and the number of owners without one
 */
function listedOwners(run, eventRange) {
    /** @type {Row[]} */
    const rows = [
        { name: OLDER_ROW, bytes: eventRange.older },
        { name: "(unaccounted)", bytes: unaccountedOf(eventRange) },
    ];
    for (let place = 0; place < eventRange.owners.length; place += 2) {
        const owner = eventRange.owners[place];
        rows.push({ name: run.data.texts[owner], bytes: eventRange.owners[place + 1], owner });
    }
    return { rows, unlisted: eventRange.ownerCount - eventRange.owners.length / 2 };
}

/**
 * An owner that the other side does not list has 0 there only if that side lists all. Otherwise its change is not
 * known, and is left to the last row.
 * @param {{rows: Row[], unlisted: number}} now
 * @param {{rows: Row[], unlisted: number}} before
 * @param {Map<number, number>} pairs from the text of an owner now to its text before
 */
function setChanges(now, before, pairs) {
    const earlier = new Map(before.rows.map((row) => [row.owner ?? row.name, row]));
    for (const row of now.rows) {
        const key = row.owner === undefined ? row.name : (pairs.get(row.owner) ?? -1);
        const match = earlier.get(key);
        earlier.delete(key);
        if (match || before.unlisted === 0) {
            row.change = row.bytes - (match?.bytes ?? 0);
        }
    }
    if (now.unlisted === 0) {
        now.rows.push(...[...earlier.values()].map((row) => ({ name: row.name, bytes: 0, change: -row.bytes })));
    }
}

/**
 * @param {{run: RunData, eventRange: EventRange}} side
 * @param {{run: RunData, eventRange: EventRange} | undefined} reference
 */
export function ownerRows({ run, eventRange }, reference) {
    const now = listedOwners(run, eventRange);
    if (reference) {
        setChanges(now, listedOwners(reference.run, reference.eventRange), new Map(run.ownerPairs));
    }
    const rows = now.rows
        .filter((row) => row.bytes !== 0 || row.change)
        .sort((first, second) => second.bytes - first.bytes);

    /** @type {Row} */
    const rest = {
        name: now.unlisted > 0 ? `(${formatAmount(now.unlisted, "other")})` : "(others)",
        bytes: eventRange.level - sumOf(rows.map((row) => row.bytes)),
    };
    if (reference) {
        rest.change = eventRange.level - reference.eventRange.level - sumOf(rows.map((row) => row.change ?? 0));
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
