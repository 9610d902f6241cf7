// What the reader has chosen to see, and how that is kept in the address's fragment.

import { clamp, endOf, placesOf } from "./series.js";

/**
 * @param {PageData} page
 * @returns {Axis[]} those that every run can be put on
 */
export function possibleAxes(page) {
    /** @type {Axis[]} */
    const axes = [];
    if (page.runs.every((run) => run.data.hasClock)) {
        axes.push("time");
    }
    if (page.runs.every((run) => run.data.steps.length > 0)) {
        axes.push("step");
    }
    return [...axes, "events"];
}

/** @param {Explorer} explorer */
export function shownSeries({ all, view }) {
    return all.filter((series) => !view.hidden.has(series.runPlace));
}

/** @param {Explorer} explorer */
function wholeRange(explorer) {
    const { axis } = explorer.view;
    let from = Infinity;
    let to = -Infinity;
    for (const series of shownSeries(explorer)) {
        from = Math.min(from, placesOf(series, axis)[0].from);
        to = Math.max(to, endOf(series, axis));
    }
    if (axis === "step") {
        from = Math.floor(from);
        to = Math.ceil(to);
    }
    return { from, to: Math.max(to, from + 1) };
}

/** @param {Explorer} explorer */
export function visibleRange(explorer) {
    return explorer.view.zoom ?? wholeRange(explorer);
}

/**
 * The nearest zoom that lies within the runs, and is not absurdly narrow.
 * @param {Explorer} explorer
 * @param {number} from
 * @param {number} to
 */
export function fitZoom(explorer, from, to) {
    const whole = wholeRange(explorer);
    const narrowest = explorer.view.axis === "step" ? 1e-8 : 4;
    const width = Math.max(to - from, narrowest);
    if (!(width < whole.to - whole.from)) {
        return null;
    }
    const start = clamp((from + to - width) / 2, whole.from, whole.to - width);
    return { from: start, to: start + width };
}

/** @param {Explorer} explorer */
export function chosenMoment({ all, view }) {
    const series = all[view.series];
    return { series, place: view.eventRange ?? series.peak };
}

/**
 * The same device of the run that this one is compared with.
 * @param {Explorer} explorer
 * @param {Series} series
 */
export function counterpartOf(explorer, series) {
    const isLike = (/** @type {Series} */ other) => isAccelerator(other) === isAccelerator(series);
    const ofRun = (/** @type {number} */ run) =>
        explorer.all.filter((other) => other.runPlace === run && isLike(other));
    const candidates = ofRun(series.run.reference);
    if (!isAccelerator(series)) {
        return candidates.find((other) => other.device.name === series.device.name);
    }
    return candidates.at(ofRun(series.runPlace).indexOf(series));
}

/** @param {Series} series */
function isAccelerator(series) {
    return series.run.data.hasBlocks && series.device.name.includes(":");
}

/**
 * The series that a page opens on: of those on its first axis that have a reference, or else of all there, the highest.
 * @param {Series[]} all
 */
function firstSeries(all) {
    const onFirstAxis = all.filter((series) => series.panel === all[0].panel);
    const compared = onFirstAxis.filter((series) => series.run.reference >= 0);
    const peakOf = (/** @type {Series} */ series) => series.eventRanges[series.peak].level;
    const candidates = compared.length > 0 ? compared : onFirstAxis;
    return all.indexOf(candidates.reduce((best, next) => (peakOf(next) > peakOf(best) ? next : best)));
}

/**
 * Whatever does not fit this page is left as it is by default.
 * @param {Explorer} explorer
 */
export function readFragment(explorer) {
    const { page, all } = explorer;
    const fields = new URLSearchParams(location.hash.slice(1));
    /** @type {(text: string | null, count: number) => number | null} */
    const placeIn = (text, count) =>
        text !== null && /^\d+$/.test(text) && Number(text) < count ? Number(text) : null;

    const series = placeIn(fields.get("series"), all.length) ?? firstSeries(all);
    const hidden = new Set(
        (fields.get("hide") ?? "").split(",").flatMap((run) => placeIn(run, page.runs.length) ?? []),
    );
    hidden.delete(all[series].runPlace);
    explorer.view = {
        axis: possibleAxes(page).find((axis) => axis === fields.get("x")) ?? page.axis,
        zoom: null,
        byRole: fields.get("show") === "roles",
        hidden,
        series,
        eventRange: placeIn(fields.get("moment"), all[series].eventRanges.length),
        owner: placeIn(fields.get("owner"), all[series].run.data.texts.length),
    };
    const from = parseFloat(fields.get("from") ?? "");
    const to = parseFloat(fields.get("to") ?? "");
    if (Number.isFinite(from) && from < to) {
        explorer.view.zoom = fitZoom(explorer, from, to);
    }
}

/** @param {Explorer} explorer */
export function writeFragment({ view }) {
    const fields = {
        x: view.axis,
        from: view.zoom?.from,
        to: view.zoom?.to,
        show: view.byRole ? "roles" : null,
        hide: [...view.hidden].join(",") || null,
        series: view.series,
        moment: view.eventRange,
        owner: view.owner,
    };
    const given = Object.entries(fields).filter(([, value]) => value !== null && value !== undefined);
    history.replaceState(null, "", `#${given.map(([name, value]) => `${name}=${value}`).join("&")}`);
}
