// One device of one run: its event ranges, and their places on each axis.

/**
 * @param {EventRangeRow} row
 * @returns {EventRange}
 */
function decodeEventRange(row) {
    const [time, since, until, allocations, events, level, aboveLowest, aboveLast, reserved, bytes, ...live] = row;
    const [phase, cause, older, roles, ownerCount, changedOwners] = live;
    return {
        from: time - since,
        to: time + until,
        lowest: level - aboveLowest,
        last: level - aboveLast,
        time,
        allocations,
        events,
        level,
        reserved,
        bytes,
        phase,
        cause,
        older,
        roles,
        ownerCount,
        changedOwners,
    };
}

/**
 * @param {PageData} page
 * @returns {Series[]} in the order of the panels, and in each of its runs
 */
export function decodeSeries(page) {
    /** @type {Map<DeviceData, Series>} */
    const all = new Map();
    for (const panel of page.panels) {
        for (const line of panel.lines.filter((any) => any.role !== "reserved")) {
            const run = page.runs[line.run];
            const device = run.data.devices[line.device];
            const eventRanges = device.eventRanges.map(decodeEventRange);
            const peak = eventRanges.reduce(
                (best, next, place) => (next.level > eventRanges[best].level ? place : best),
                0,
            );
            // The highest of a band comes again as a line, which takes its place.
            all.set(device, { runPlace: line.run, run, device, eventRanges, peak, places: new Map(), line, panel });
        }
    }
    return [...all.values()];
}

/** @param {Series} series */
export function showsReserved(series) {
    const { run, device } = series.line;
    return series.panel.lines.some((line) => line.role === "reserved" && line.run === run && line.device === device);
}

/**
 * The number of items at the start of a list that pass a test, which none passes after one that fails.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} passes
 */
function countLeading(items, passes) {
    let low = 0;
    let high = items.length;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (passes(items[middle])) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
    return Math.min(Math.max(value, low), high);
}

/**
 * The latest that has started by that time, or else the first. The run must have steps.
 * @param {RunData} run
 * @param {number} time
 */
function stepsAt(run, time) {
    return run.data.steps[Math.max(countLeading(run.data.steps, ([from]) => from <= time) - 1, 0)];
}

/**
 * The n-th step runs from n to n + 1, and what lies outside all steps stands at the edge of one.
 * @param {RunData} run
 * @param {number} time
 */
function placeAmongSteps(run, time) {
    const [from, to, place, count] = stepsAt(run, time);
    return place + count * clamp((time - from) / Math.max(to - from, 1), 0, 1);
}

/**
 * @param {Series} series
 * @param {Axis} axis
 * @returns {Places[]}
 */
function computePlaces(series, axis) {
    const { run, eventRanges } = series;
    if (axis === "events") {
        return eventRanges.map(({ allocations }) => ({ from: allocations, at: allocations, to: allocations }));
    }
    const placeOf = (/** @type {number} */ time) => (axis === "step" ? placeAmongSteps(run, time) : time);
    return eventRanges.map(({ from, time, to }) => ({ from: placeOf(from), at: placeOf(time), to: placeOf(to) }));
}

/**
 * @param {Series} series
 * @param {Axis} axis
 */
export function placesOf(series, axis) {
    const places = series.places.get(axis) ?? computePlaces(series, axis);
    series.places.set(axis, places);
    return places;
}

/**
 * Where the series ends, which may be after its last event.
 * @param {Series} series
 * @param {Axis} axis
 */
export function endOf(series, axis) {
    const places = placesOf(series, axis);
    const lastEvent = places[places.length - 1].to;
    if (axis === "events") {
        return Math.max(lastEvent, 1);
    }
    const end = series.run.data.end;
    return Math.max(lastEvent, axis === "step" ? placeAmongSteps(series.run, end) : end);
}

/**
 * The place on one axis that stands for a place on another. It is exact at the series' moments, and in proportion
 * between them.
 * @param {Series} series
 * @param {number} place
 * @param {Axis} from
 * @param {Axis} to
 */
export function convertPlace(series, place, from, to) {
    const before = Math.max(countLeading(placesOf(series, from), ({ at }) => at <= place) - 1, 0);
    const around = (/** @type {Axis} */ axis) => {
        const places = placesOf(series, axis);
        return {
            start: places[before].at,
            width: (places.at(before + 1)?.at ?? endOf(series, axis)) - places[before].at,
        };
    };
    const given = around(from);
    const wanted = around(to);
    const part = given.width > 0 ? clamp((place - given.start) / given.width, 0, 1) : 0;
    return wanted.start + part * wanted.width;
}

/** @param {Series} series */
export function peakOf(series) {
    return series.eventRanges[series.peak].level;
}

/**
 * The first and the last of the event ranges that show between two places, with the one that leads into them.
 * @param {Series} series
 * @param {Axis} axis
 * @param {number} from
 * @param {number} to
 */
export function eventRangesBetween(series, axis, from, to) {
    const places = placesOf(series, axis);
    const first = Math.max(countLeading(places, (place) => place.from < from) - 1, 0);
    return { first, last: Math.max(countLeading(places, (place) => place.from <= to) - 1, first) };
}

/**
 * The event range that a pointer means: the highest within its reach, so that a spike of one event can be hit, or else the
 * one that it stands in or after.
 * @param {Series} series
 * @param {Axis} axis
 * @param {number} place
 * @param {number} reach
 */
export function pickEventRange(series, axis, place, reach) {
    const places = placesOf(series, axis);
    let best = Math.max(countLeading(places, (other) => other.from <= place) - 1, 0);
    const { first, last } = eventRangesBetween(series, axis, place - reach, place + reach);
    let isInReach = false;
    for (let other = first; other <= last; other++) {
        if (Math.abs(places[other].at - place) > reach) {
            continue;
        }
        if (!isInReach || series.eventRanges[other].level > series.eventRanges[best].level) {
            best = other;
        }
        isInReach = true;
    }
    return best;
}

/**
 * The event range of another series that stands for the same place. Several moments can share a place, as frees do with
 * the allocation before them, and those are paired in their order.
 * @param {Moment} moment
 * @param {Series} other
 * @param {Axis} axis
 */
export function matchEventRange({ series, place }, other, axis) {
    const { at } = placesOf(series, axis)[place];
    const firstThere = (/** @type {Series} */ any) => countLeading(placesOf(any, axis), (places) => places.at < at);
    const lastStarted = (/** @type {Series} */ any) => countLeading(placesOf(any, axis), ({ from }) => from <= at) - 1;
    const last = Math.max(lastStarted(other), 0);
    if (place === lastStarted(series)) {
        return last;
    }
    return Math.min(firstThere(other) + place - firstThere(series), last);
}
