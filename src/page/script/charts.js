// The stack of charts: which there are, their scales, and what is marked on them.

import { drawLevelAxis, drawPlaceAxis, drawRule, xOf, yOf } from "./axes.js";
import { drawLine, drawReserved, drawRoles } from "./curves.js";
import { cssColour, element, formatBytes, swatch, themeColour } from "./format.js";
import { peakOf, placesOf, showsReserved, eventRangesBetween } from "./series.js";
import { chosenMoment, counterpartOf, shownSeries, visibleRange } from "./view.js";

/** Of more series, only the chosen one and its counterpart are drawn as areas. */
const MOST_CHARTS_BY_ROLE = 6;

const RIGHT_MARGIN = 10;

/** @param {Chart} chart */
export function hasChangedWidth({ canvas, frame }) {
    return canvas.clientWidth !== frame.right + RIGHT_MARGIN;
}

/**
 * @param {Explorer} explorer
 * @returns {Series[]}
 */
export function seriesByRole(explorer) {
    const chosen = chosenMoment(explorer).series;
    const shown = shownSeries(explorer).filter((series) => !series.panel.isThin || series === chosen);
    if (shown.length <= MOST_CHARTS_BY_ROLE) {
        return shown;
    }
    return shown.filter((series) => series === chosen || series === counterpartOf(explorer, chosen));
}

/**
 * @param {Explorer} explorer
 * @returns {{panel: PanelData, series: Series[]}[]}
 */
function planCharts(explorer) {
    if (explorer.view.byRole) {
        return seriesByRole(explorer).map((series) => ({ panel: series.panel, series: [series] }));
    }
    const shown = shownSeries(explorer);
    const plans = explorer.page.panels.map((panel) => ({
        panel,
        series: shown.filter((series) => series.panel === panel),
    }));
    return plans.filter((plan) => plan.series.length > 0);
}

/** @param {Series} series */
export function nameOf(series) {
    return `${series.run.label}, ${series.device.name}`;
}

/** @param {Series} series */
function colourOf(series) {
    return series.line.role === "band" ? themeColour("band") : cssColour(series.line.colour);
}

/** @param {Series} series */
export function runSwatch(series) {
    const made = swatch(colourOf(series));
    made.classList.add("of-run");
    return made;
}

/**
 * The lowest and the highest level in sight, as they are drawn.
 * @param {Series[]} allSeries
 * @param {View} view
 * @param {{from: number, to: number}} range
 */
function levelsInSight(allSeries, view, range) {
    let low = Infinity;
    let high = -Infinity;
    for (const series of allSeries) {
        const { first, last } = eventRangesBetween(series, view.axis, range.from, range.to);
        const withReserved = !view.byRole && showsReserved(series);
        for (const eventRange of series.eventRanges.slice(first, last + 1)) {
            low = Math.min(
                low,
                (view.byRole ? Math.min(eventRange.older, eventRange.lowest) : eventRange.lowest) - series.line.offset,
            );
            high = Math.max(
                high,
                Math.max(eventRange.level, withReserved ? eventRange.reserved : 0) - series.line.offset,
            );
        }
    }
    return { low, high };
}

/**
 * @param {Explorer} explorer
 * @param {Chart} chart
 * @param {Series[]} sharers those that set its scale
 * @returns {Frame}
 */
function frameOf(explorer, chart, sharers) {
    const { view } = explorer;
    const range = visibleRange(explorer);
    let { low, high } = levelsInSight(sharers, view, range);
    if (!view.zoom) {
        high = Math.max(high, chart.panel.top, chart.panel.capacity);
    }
    // A page opens as the picture does. Once the reader looks closer, a large base would only flatten what changes.
    const cutsBase = (view.zoom !== null || view.byRole) && low > high / 3 && low < high;
    low = cutsBase ? low - (high - low) / 12 : Math.min(low, 0);
    const { clientWidth, clientHeight } = chart.canvas;
    const box = { left: 46, right: clientWidth - RIGHT_MARGIN, top: 4, bottom: clientHeight - 22 };
    const room = Math.max(high - low, 1) * (1 + (chart.panel.isThin ? 6 : 22) / (box.bottom - box.top));
    return { ...box, ...range, low, high: low + room, axis: view.axis };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Series} series
 */
function markSteps(context, frame, series) {
    if (frame.axis === "events") {
        return;
    }
    const starts = series.run.data.steps.map(([from, , place, , number]) => ({
        at: frame.axis === "step" ? place : from,
        number,
    }));
    const inSight = starts.filter(({ at }) => at >= frame.from && at <= frame.to);
    if (inSight.length > (frame.right - frame.left) / 14) {
        return;
    }
    const colour = themeColour("frame");
    context.fillStyle = themeColour("muted");
    context.textAlign = "left";
    context.textBaseline = "top";
    let freeFrom = 0;
    for (const { at, number } of inSight) {
        const x = xOf(frame, at);
        drawRule(context, colour, [x, frame.top, x, frame.bottom], [2, 4]);
        const label = `step ${number ?? ""}`;
        const end = x + 4 + context.measureText(label).width;
        if (x >= freeFrom && end <= frame.right) {
            context.fillText(label, x + 4, frame.top);
            freeFrom = end + 4;
        }
    }
}

/**
 * Where an event range's moment is drawn; null if it is out of sight.
 * @param {Frame} frame
 * @param {Series} series
 * @param {number} place
 */
function spotOf(frame, series, place) {
    const { at } = placesOf(series, frame.axis)[place];
    if (at < frame.from || at > frame.to) {
        return null;
    }
    return { x: xOf(frame, at), y: yOf(frame, series.eventRanges[place].level - series.line.offset) };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{x: number, y: number}} spot
 */
function drawCross(context, { x, y }) {
    const cross = new Path2D(`M${x - 5} ${y - 5}l10 10m0 -10l-10 10`);
    context.lineWidth = 5;
    context.strokeStyle = themeColour("paper");
    context.stroke(cross);
    context.lineWidth = 2.2;
    context.strokeStyle = themeColour("alarm");
    context.stroke(cross);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Chart} chart
 * @param {Series} series
 */
function markSeries(context, chart, series) {
    const peak = spotOf(chart.frame, series, series.peak);
    if (peak && series.line.role === "level" && !chart.panel.isThin) {
        context.fillStyle = chart.byRole ? themeColour("ink") : colourOf(series);
        context.beginPath();
        context.arc(peak.x, peak.y, 3.5, 0, 2 * Math.PI);
        context.fill();
    }
    for (const failure of series.device.failures) {
        const spot = spotOf(chart.frame, series, failure);
        if (spot) {
            drawCross(context, spot);
        }
    }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {number} capacity
 */
function markCapacity(context, frame, capacity) {
    if (capacity === 0 || capacity > frame.high) {
        return;
    }
    const y = yOf(frame, capacity);
    drawRule(context, themeColour("alarm"), [frame.left, y, frame.right, y], [7, 4]);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Moment} moment
 */
function markChoice(context, frame, { series, place }) {
    const spot = spotOf(frame, series, place);
    if (!spot) {
        return;
    }
    context.strokeStyle = themeColour("ink");
    context.lineWidth = 1.5;
    context.beginPath();
    context.arc(spot.x, spot.y, 8, 0, 2 * Math.PI);
    context.stroke();
}

/** @param {HTMLCanvasElement} canvas */
function clearedContext(canvas) {
    canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
    canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    return context;
}

/**
 * The list of runs gives each one colour, so a run's several devices on one chart are told apart here.
 * @param {Chart} chart
 * @param {RunData} run
 */
function deviceLegend(chart, run) {
    const devices = chart.series.filter((series) => series.run === run && series.line.role !== "band");
    if (devices.length < 2) {
        return [];
    }
    return devices.map((series) => {
        const style = `border-top: 2px ${series.line.isDashed ? "dashed" : "solid"} ${colourOf(series)}`;
        const name = devices.length < chart.series.length ? nameOf(series) : series.device.name;
        const peak = element("span", { class: "muted figure" }, formatBytes(peakOf(series)));
        return element("span", { class: "device" }, element("span", { class: "sample", style }), `${name} `, peak);
    });
}

/**
 * @param {Explorer} explorer
 * @param {Chart} chart
 */
function drawChart(explorer, chart) {
    const { frame, panel } = chart;
    const context = clearedContext(chart.canvas);
    const moment = chosenMoment(explorer);
    const unit = drawLevelAxis(context, frame);
    drawPlaceAxis(context, frame);

    const inBand = chart.series.filter((series) => series.line.role === "band" && series !== moment.series);
    for (const series of [...inBand, ...chart.series.filter((other) => !inBand.includes(other))]) {
        if (chart.byRole) {
            drawRoles(context, frame, series, explorer.page);
            continue;
        }
        if (showsReserved(series)) {
            drawReserved(context, frame, series, colourOf(series));
        }
        const isLiftedFromBand = series === moment.series && series.line.role === "band";
        drawLine(context, frame, series, isLiftedFromBand ? themeColour("ink") : colourOf(series));
    }

    // Runs have steps of their own, so those of one are marked.
    const stepped = chart.series.find((series) => series.run === moment.series.run) ?? chart.series[0];
    if (!panel.isThin) {
        markSteps(context, frame, stepped);
    }
    markCapacity(context, frame, panel.capacity);
    if (chart.series.includes(moment.series)) {
        markChoice(context, frame, moment);
    }
    chart.series.forEach((series) => markSeries(context, chart, series));

    const remarks = [`${explorer.page.levelName} (${unit})`, panel.remark];
    if (panel.capacity > 0) {
        remarks.push(`capacity ${formatBytes(panel.capacity)}`);
    }
    if (!chart.byRole && chart.series.some(showsReserved)) {
        remarks.push("reserved is dashed");
    }
    if (frame.low > 0) {
        remarks.push(`from ${formatBytes(frame.low)}`);
    }
    if (chart.series.length > 1 && frame.axis === "time" && stepped.run.data.steps.length > 0 && !panel.isThin) {
        remarks.push(`steps of ${stepped.run.label}`);
    }
    const title = chart.byRole ? nameOf(chart.series[0]) : panel.title;
    chart.caption.replaceChildren(
        element("strong", {}, title),
        element("span", { class: "muted" }, remarks.filter(Boolean).join("; ")),
        ...deviceLegend(chart, stepped.run),
    );
}

/**
 * Makes the charts' elements anew only if there are other charts than before.
 * @param {Explorer} explorer
 * @param {HTMLElement} holder
 * @param {Chart[]} before
 * @returns {Chart[]}
 */
export function showCharts(explorer, holder, before) {
    const plans = planCharts(explorer);
    const tallCount = plans.filter((plan) => !plan.panel.isThin).length;
    const charts = plans.map((plan, place) => {
        const old = before.at(place);
        const canvas = old?.canvas ?? element("canvas", {});
        canvas.className = plan.panel.isThin ? "thin" : `one-of-${Math.min(tallCount, 3)}`;
        const caption = old?.caption ?? element("div", { class: "caption" });
        return { ...plan, byRole: explorer.view.byRole, canvas, caption, frame: /** @type {Frame} */ ({}) };
    });
    if (charts.length !== before.length) {
        holder.replaceChildren(...charts.flatMap((chart) => [chart.caption, chart.canvas]));
    }
    for (const chart of charts) {
        // Areas of one panel are there to be compared, so they share a scale.
        const sharers = charts.filter((other) => other.panel === chart.panel).flatMap((other) => other.series);
        chart.frame = frameOf(explorer, chart, sharers);
    }
    charts.forEach((chart) => drawChart(explorer, chart));
    return charts;
}
