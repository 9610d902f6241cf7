// The rows of a moment's tables, which always add up to its level.

import { cssColour, formatAmount, themeColour } from "./format.js";

export const OLDER_ROW = "(before the trace)";

const MOST_ROWS_BY_SIZE = 20;

/** Beyond those, so many more owners get a row for their change. */
const MOST_ROWS_BY_CHANGE = 10;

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
 * @param {Moment} moment
 * @returns {{rows: Row[], unlisted: number}} the rows that the page has, and the number of owners without one
 */
function listedOwners({ series, place }) {
    /** @type {Map<number, number>} */
    const held = new Map();
    for (const { changedOwners } of series.eventRanges.slice(0, place + 1)) {
        for (let at = 0; at < changedOwners.length; at += 2) {
            held.set(changedOwners[at], changedOwners[at + 1]);
        }
    }
    const owners = [...held]
        .filter(([, bytes]) => bytes !== 0)
        .map(([owner, bytes]) => ({ name: series.run.data.texts[owner], bytes, owner }));
    const eventRange = series.eventRanges[place];
    const rows = [
        { name: OLDER_ROW, bytes: eventRange.older },
        { name: "(unaccounted)", bytes: unaccountedOf(eventRange) },
        ...owners,
    ];
    return { rows, unlisted: eventRange.ownerCount - owners.length };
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
 * The largest owners, those that changed most, and one row for the rest.
 * @param {Moment} moment
 * @param {Moment | undefined} reference
 */
export function ownerRows(moment, reference) {
    const levelOf = (/** @type {Moment} */ { series, place }) => series.eventRanges[place].level;
    const now = listedOwners(moment);
    if (reference) {
        setChanges(now, listedOwners(reference), new Map(moment.series.run.ownerPairs));
    }
    const all = now.rows
        .filter((row) => row.bytes !== 0 || row.change)
        .sort((first, second) => second.bytes - first.bytes);
    const smaller = all.slice(MOST_ROWS_BY_SIZE);
    const changed = smaller
        .filter((row) => row.change)
        .sort((first, second) => Math.abs(second.change ?? 0) - Math.abs(first.change ?? 0))
        .slice(0, MOST_ROWS_BY_CHANGE);
    const rows = [...all.slice(0, MOST_ROWS_BY_SIZE), ...smaller.filter((row) => changed.includes(row))];

    const otherCount = now.unlisted + smaller.length - changed.length;
    /** @type {Row} */
    const rest = {
        name: otherCount > 0 ? `(${formatAmount(otherCount, "other")})` : "(others)",
        bytes: levelOf(moment) - sumOf(rows.map((row) => row.bytes)),
    };
    if (reference) {
        rest.change = levelOf(moment) - levelOf(reference) - sumOf(rows.map((row) => row.change ?? 0));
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

/**
 * The frames in which a block was allocated, outermost first.
 * @param {RunData} run
 * @param {BlockRow} block
 */
export function stackOf(run, [, , , , , , , innermost]) {
    const { frames, texts } = run.data;
    const stack = [];
    for (let frame = innermost; frame >= 0; frame = frames[frame][1]) {
        stack.unshift(texts[frames[frame][0]]);
    }
    return stack;
}
