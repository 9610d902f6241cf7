// What the reader has chosen to see, and how that is kept in the address's fragment.

import { clamp, convertPlace, endOf, peakOf, placesOf } from "./series.js";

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
 * The series that the reader most likely came for: one that ran out of memory, or else the highest on the first kind of
 * device. A reference is only what variants are compared with, but any rank of a job can be the worst.
 * @param {Series[]} shown
 */
function worstSeries(shown) {
    const [first] = shown;
    /** @type {((series: Series) => boolean)[]} */
    const preferences = [
        (series) => series.run.isVariant,
        (series) => series.device.failures.length > 0,
        (series) =>
            series.panel === first.panel ||
            series.device.name === first.device.name ||
            (isAccelerator(series) && isAccelerator(first)),
    ];
    let candidates = shown;
    for (const isPreferred of preferences) {
        if (candidates.some(isPreferred)) {
            candidates = candidates.filter(isPreferred);
        }
    }
    return candidates.reduce((best, next) => (peakOf(next) > peakOf(best) ? next : best));
}

/**
 * Changes the view, and keeps its parts in agreement: the run that is explained is in sight, and the zoom shows a part of
 * the runs in sight, which is the same part on another axis.
 * @param {Explorer} explorer
 * @param {Partial<View>} change
 */
export function changeView(explorer, change) {
    const { all, view } = explorer;
    const oldAxis = view.axis;
    Object.assign(view, change);
    const shown = shownSeries(explorer);
    if (!shown.includes(all[view.series])) {
        Object.assign(view, { series: all.indexOf(worstSeries(shown)), eventRange: null, owner: null });
    }
    if (view.zoom && view.axis !== oldAxis) {
        const { from, to } = view.zoom;
        const guide = [all[view.series], ...shown].find((series) => endOf(series, oldAxis) > from) ?? shown[0];
        const convert = (/** @type {number} */ place) => convertPlace(guide, place, oldAxis, view.axis);
        view.zoom = fitZoom(explorer, convert(from), convert(to));
    } else if (view.zoom && change.hidden) {
        view.zoom = fitZoom(explorer, view.zoom.from, view.zoom.to);
    }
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

    const series = placeIn(fields.get("series"), all.length) ?? all.indexOf(worstSeries(all));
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
    if (!fields.has("series")) {
        explorer.view.eventRange ??= all[series].device.failures.at(0) ?? null;
    }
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
