// The pointer and the keyboard on the charts: hovering, choosing a moment, zooming and panning.

import { placeAt, yOf } from "./axes.js";
import { nameOf, runSwatch } from "./charts.js";
import { element, formatAmount, formatBytes, formatChange, formatMoment } from "./format.js";
import { clamp, endOf, pickEventRange, placesOf, showsReserved } from "./series.js";
import { chosenMoment, fitZoom, visibleRange } from "./view.js";

/** In CSS pixels: how far a click reaches for a spike, and how far a press must move to be a drag. */
const REACH = 5;

/**
 * @param {Explorer} explorer
 * @param {number} factor of the present width
 */
export function zoomBy(explorer, factor) {
    const { from, to } = visibleRange(explorer);
    const { series, place } = chosenMoment(explorer);
    const { at } = placesOf(series, explorer.view.axis)[place];
    // The chosen moment stays where it is, if it is in sight.
    const pivot = at >= from && at <= to ? at : (from + to) / 2;
    explorer.update({ zoom: fitZoom(explorer, pivot + (from - pivot) * factor, pivot + (to - pivot) * factor) });
}

/**
 * @param {Explorer} explorer
 * @param {number} part of the present width
 */
export function panBy(explorer, part) {
    const { from, to } = visibleRange(explorer);
    const shift = (to - from) * part;
    explorer.update({ zoom: fitZoom(explorer, from + shift, to + shift) });
}

/**
 * Chooses a moment of the series in hand, and pans to it if it is out of sight.
 * @param {Explorer} explorer
 * @param {number} eventRange
 */
export function goToEventRange(explorer, eventRange) {
    const { at } = placesOf(chosenMoment(explorer).series, explorer.view.axis)[eventRange];
    const { from, to } = visibleRange(explorer);
    const isInSight = at >= from && at <= to;
    explorer.update({
        eventRange,
        zoom: isInSight ? explorer.view.zoom : fitZoom(explorer, at - (to - from) / 2, at + (to - from) / 2),
    });
}

/**
 * Goes to the highest moment in the next hundredth of the range, or else to the next moment. From a moment that is out
 * of sight, it goes to the highest in sight.
 * @param {Explorer} explorer
 * @param {1 | -1} direction
 */
function moveChoice(explorer, direction) {
    const { series, place } = chosenMoment(explorer);
    const { from, to } = visibleRange(explorer);
    const places = placesOf(series, explorer.view.axis);
    if (places[place].at < from || places[place].at > to) {
        explorer.update({ eventRange: pickEventRange(series, explorer.view.axis, (from + to) / 2, (to - from) / 2) });
        return;
    }
    let best = clamp(place + direction, 0, places.length - 1);
    for (let other = best; other >= 0 && other < places.length; other += direction) {
        const distance = Math.abs(places[other].at - places[place].at) / (to - from);
        if (distance > 0.015) {
            break;
        }
        if (distance < 0.005 || series.eventRanges[other].level > series.eventRanges[best].level) {
            best = other;
        }
    }
    goToEventRange(explorer, best);
}

/**
 * @param {Explorer} explorer
 * @param {KeyboardEvent} event
 */
function takeKey(explorer, event) {
    /** @type {Record<string, () => void>} */
    const actions = {
        ArrowLeft: () => (event.shiftKey ? panBy(explorer, -0.25) : moveChoice(explorer, -1)),
        ArrowRight: () => (event.shiftKey ? panBy(explorer, 0.25) : moveChoice(explorer, 1)),
        "+": () => zoomBy(explorer, 0.5),
        "=": () => zoomBy(explorer, 0.5),
        "-": () => zoomBy(explorer, 2),
        0: () => explorer.update({ zoom: null }),
        p: () => goToEventRange(explorer, chosenMoment(explorer).series.peak),
    };
    // A list and a table that scrolls have their own use for keys.
    const isTaken =
        event.defaultPrevented || (event.target instanceof Element && event.target.matches("select, .scroller"));
    if (event.key in actions && !isTaken && !event.ctrlKey && !event.metaKey && !event.altKey) {
        event.preventDefault();
        actions[event.key]();
    }
}

/**
 * Where the pointer stands to an event range. Its moment is only its highest level: the line after it has its last, and
 * within it only the lowest and the highest are known.
 * @param {Places} places
 * @param {number} at
 * @param {number} reach
 * @returns {Pointed["where"]}
 */
function whereIn(places, at, reach) {
    if (at + reach < places.from || Math.abs(places.at - at) <= reach) {
        return "moment";
    }
    return at > places.to ? "after" : "within";
}

/**
 * What each of a chart's series has under the pointer, the nearest to it first. That is its highest moment within
 * reach, unless the cross of a failed request is nearer.
 * @param {Chart} chart
 * @param {{x: number, y: number}} spot
 * @returns {Pointed[]}
 */
function momentsUnder({ frame, series: allSeries }, { x, y }) {
    const at = placeAt(frame, x);
    const reach = placeAt(frame, x + REACH) - at;
    const isRecorded = (/** @type {Series} */ series) => {
        const gaps = frame.axis === "time" ? series.run.data.gaps : [];
        return (
            at - reach <= endOf(series, frame.axis) && !gaps.some(([from, to]) => at - reach > from && at + reach < to)
        );
    };
    const moments = allSeries.filter(isRecorded).map((series) => {
        const places = placesOf(series, frame.axis);
        const failures = series.device.failures.filter((failure) => Math.abs(places[failure].at - at) <= reach);
        const candidates = [...failures, pickEventRange(series, frame.axis, at, reach)].map((place) => {
            const where = whereIn(places[place], at, reach);
            const { level, last } = series.eventRanges[place];
            const drawn = where === "after" ? last : level;
            return {
                series,
                place,
                where,
                level: drawn,
                distance: Math.abs(yOf(frame, drawn - series.line.offset) - y),
            };
        });
        return candidates.reduce((best, next) => (next.distance < best.distance ? next : best));
    });
    return moments.sort((first, second) => first.distance - second.distance);
}

/**
 * What the chart draws of the moment besides its level.
 * @param {Pointed} pointed
 */
function otherLevels({ series, place, level }) {
    const eventRange = series.eventRanges[place];
    const texts = [];
    if (series.line.offset !== 0) {
        texts.push(`${formatChange(level - series.line.offset)} from the baseline`);
    }
    if (showsReserved(series) && eventRange.reserved > 0) {
        texts.push(`${eventRange.events > 1 ? "up to " : ""}${formatBytes(eventRange.reserved)} reserved`);
    }
    return texts.map((text) => element("span", { class: "muted" }, text));
}

/**
 * @param {Pointed} pointed
 * @param {boolean} namesDevice
 */
function tipRow(pointed, namesDevice) {
    const { series, place, where } = pointed;
    const eventRange = series.eventRanges[place];
    const { hasClock, texts } = series.run.data;
    const isOfMoment = pointed.level === eventRange.level;
    const time = isOfMoment ? eventRange.time : eventRange.to;
    let size = formatBytes(pointed.level);
    let remarks = [
        hasClock ? `${where === "after" ? "last set at " : ""}${formatMoment(time)}` : "",
        isOfMoment ? texts[eventRange.phase] : "",
    ];
    if (where === "within") {
        size = `${formatBytes(eventRange.lowest)} to ${size}`;
        remarks = [`over ${formatAmount(eventRange.events, "event")}`];
    }
    const level = element("strong", { "data-bytes": String(pointed.level), "data-time": String(time) }, size);
    const name = element("span", {}, runSwatch(series), namesDevice ? nameOf(series) : series.run.label);
    const failure = series.device.failures.includes(place) ? "; out of memory" : "";
    const remark = element("span", { class: "muted" }, remarks.filter(Boolean).join(", ") + failure);
    return element("div", {}, name, level, ...otherLevels(pointed), remark);
}

/**
 * @param {HTMLElement} tip
 * @param {Chart} chart
 * @param {{x: number, y: number}} spot
 */
function showTip(tip, chart, spot) {
    const mostRows = 8;
    const moments = momentsUnder(chart, spot);
    const nearest = moments.slice(0, mostRows).sort((first, second) => first.series.runPlace - second.series.runPlace);
    const namesDevice = new Set(chart.series.map((series) => series.run)).size < chart.series.length;
    tip.replaceChildren(...nearest.map((moment) => tipRow(moment, namesDevice)));
    if (moments.length > mostRows) {
        tip.append(element("p", { class: "muted" }, `and ${moments.length - mostRows} further from the pointer`));
    }
    tip.hidden = moments.length === 0;
    const { offsetLeft, offsetTop, clientWidth } = chart.canvas;
    const left = spot.x > clientWidth / 2 ? spot.x - 14 - tip.offsetWidth : spot.x + 14;
    tip.style.left = `${offsetLeft + clamp(left, 0, clientWidth - tip.offsetWidth)}px`;
    tip.style.top = `${offsetTop + spot.y + 14}px`;
}

/**
 * @param {Explorer} explorer
 * @param {Chart} chart
 * @param {{x: number, y: number}} spot
 */
function chooseAt(explorer, chart, spot) {
    const moments = momentsUnder(chart, spot);
    if (moments.length === 0) {
        return;
    }
    // Where lines lie on one another, the run in hand stays.
    const { run } = chosenMoment(explorer).series;
    const tied = moments.filter(({ distance }) => distance <= moments[0].distance + 1);
    const nearest = tied.find(({ series }) => series.run === run) ?? moments[0];
    const isSameRun = nearest.series.run === run;
    explorer.update({
        series: explorer.all.indexOf(nearest.series),
        eventRange: nearest.place,
        owner: isSameRun ? explorer.view.owner : null,
    });
}

/**
 * @param {Chart} chart
 * @param {MouseEvent} event
 */
function spotIn({ canvas, frame }, event) {
    const box = canvas.getBoundingClientRect();
    return { x: clamp(event.clientX - box.left, frame.left, frame.right), y: event.clientY - box.top };
}

/**
 * @param {Explorer} explorer
 * @param {HTMLElement} stage it holds the charts, and gets the tip and the marker of a drag
 * @param {() => Chart[]} currentCharts
 * @returns {() => void} what to call when the charts have been drawn again, so that the tip tells of the new ones
 */
export function listenToPointer(explorer, stage, currentCharts) {
    const tip = element("div", { class: "tip", hidden: "" });
    const marker = element("div", { class: "marker", hidden: "" });
    stage.append(marker, tip);
    /** @type {{chart: Chart, x: number, pans: boolean} | null} */
    let press = null;
    /** @type {Partial<View>[]} what was chosen before each of the last two clicks, which a double click restores */
    let earlierChoices = [];
    /** @type {PointerEvent | null} the latest move, while the pointer hovers */
    let hover = null;
    const chartAt = (/** @type {Event} */ event) => currentCharts().find((chart) => chart.canvas === event.target);
    /** @type {(from: number, to: number) => void} */
    const mark = (from, to) => {
        marker.hidden = false;
        marker.style.left = `${Math.min(from, to)}px`;
        marker.style.width = `${Math.abs(to - from)}px`;
    };
    const leave = () => {
        press = null;
        hover = null;
        tip.hidden = true;
        marker.hidden = true;
    };
    const refreshTip = () => {
        const chart = hover && chartAt(hover);
        tip.hidden = true;
        if (hover && chart) {
            // By role, each run has a chart of its own, and the tip still has all.
            const alike = currentCharts().filter((other) => other.panel === chart.panel);
            showTip(tip, { ...chart, series: alike.flatMap((other) => other.series) }, spotIn(chart, hover));
        }
    };

    stage.addEventListener("pointerdown", (event) => {
        const chart = chartAt(event);
        if (chart && event.button === 0) {
            press = { chart, x: spotIn(chart, event).x, pans: event.shiftKey };
            chart.canvas.setPointerCapture(event.pointerId);
        }
    });
    stage.addEventListener("pointermove", (event) => {
        const chart = press?.chart ?? chartAt(event);
        if (!chart) {
            leave();
            return;
        }
        const spot = spotIn(chart, event);
        if (press?.pans) {
            const shift = placeAt(chart.frame, press.x) - placeAt(chart.frame, spot.x);
            explorer.update({ zoom: fitZoom(explorer, chart.frame.from + shift, chart.frame.to + shift) });
        }
        mark(press && !press.pans ? press.x : spot.x, spot.x);
        hover = press ? null : event;
        refreshTip();
    });
    stage.addEventListener("pointerup", (event) => {
        const ended = press;
        leave();
        if (!ended || ended.pans) {
            return;
        }
        const { chart, x } = ended;
        const spot = spotIn(chart, event);
        if (Math.abs(spot.x - x) <= REACH) {
            const { series, eventRange, owner } = explorer.view;
            earlierChoices = [...earlierChoices.slice(-1), { series, eventRange, owner }];
            chooseAt(explorer, chart, spot);
            return;
        }
        explorer.update({
            zoom: fitZoom(
                explorer,
                placeAt(chart.frame, Math.min(x, spot.x)),
                placeAt(chart.frame, Math.max(x, spot.x)),
            ),
        });
    });
    stage.addEventListener("pointerleave", leave);
    stage.addEventListener("pointercancel", leave);
    stage.addEventListener("dblclick", (event) => {
        if (chartAt(event)) {
            explorer.update({ ...earlierChoices[0], zoom: null });
        }
    });
    document.addEventListener("keydown", (event) => takeKey(explorer, event));
    return refreshTip;
}
