// Draws one series within a frame, as a line or as areas by role. The cost follows the event ranges in sight.

import { xOf, yOf } from "./axes.js";
import { cssColour, themeColour } from "./format.js";
import { endOf, placesOf, eventRangesBetween } from "./series.js";

/** An event range of several events that is wider than this many pixels shows as the box that they lie in. */
const WIDEST_UNRESOLVED = 6;

/**
 * @param {Frame} frame
 * @param {EventRange} eventRange
 * @param {Places} places
 */
function isCoarse(frame, eventRange, places) {
    return eventRange.events > 1 && xOf(frame, places.to) - xOf(frame, places.from) > WIDEST_UNRESOLVED;
}

/**
 * Whether the frame shows more detail than the page has of the series.
 * @param {Frame} frame
 * @param {Series} series
 */
export function isPastResolution(frame, series) {
    const places = placesOf(series, frame.axis);
    const { first, last } = eventRangesBetween(series, frame.axis, frame.from, frame.to);
    for (let place = first; place <= last; place++) {
        const eventRange = series.eventRanges[place];
        // On the axis of events only the moments have places, and the rest of an event range lies somewhere around.
        const around = { ...places[place], from: places[Math.max(place - 1, 0)].at };
        if (isCoarse(frame, eventRange, frame.axis === "events" && eventRange.events > 2 ? around : places[place])) {
            return true;
        }
    }
    return false;
}

/**
 * @typedef {object} Column the event ranges that fall on one pixel, or one that is coarse
 * @property {number} x
 * @property {{left: number, right: number} | null} box
 * @property {EventRange} highest
 * @property {number} lowest
 * @property {EventRange} latest
 * @property {number} reserved
 */

/**
 * @param {Frame} frame
 * @param {Series} series
 * @returns {Column[]}
 */
function columnsOf(frame, series) {
    const places = placesOf(series, frame.axis);
    const { first, last } = eventRangesBetween(series, frame.axis, frame.from, frame.to);
    /** @type {Column[]} */
    const columns = [];
    for (let place = first; place <= last; place++) {
        const eventRange = series.eventRanges[place];
        const { from, at, to } = places[place];
        const x = Math.round(xOf(frame, at) * devicePixelRatio) / devicePixelRatio;
        const box = isCoarse(frame, eventRange, places[place])
            ? { left: xOf(frame, from), right: xOf(frame, to) }
            : null;
        const previous = columns.at(-1);
        if (!previous || previous.x !== x || previous.box || box) {
            columns.push({
                x,
                box,
                highest: eventRange,
                lowest: eventRange.lowest,
                latest: eventRange,
                reserved: eventRange.reserved,
            });
            continue;
        }
        if (eventRange.level > previous.highest.level) {
            previous.highest = eventRange;
        }
        previous.lowest = Math.min(previous.lowest, eventRange.lowest);
        previous.reserved = Math.max(previous.reserved, eventRange.reserved);
        previous.latest = eventRange;
    }
    return columns;
}

/**
 * Until the context is restored, nothing is drawn outside the frame, or where nothing was recorded.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Series} series
 */
function clipToRecording(context, frame, series) {
    context.save();
    context.beginPath();
    let left = frame.left - 1;
    for (const [from, to] of frame.axis === "time" ? series.run.data.gaps : []) {
        const right = Math.min(xOf(frame, from), frame.right) + 1;
        if (right > left) {
            context.rect(left, 0, right - left, frame.bottom + 1);
        }
        left = Math.max(left, xOf(frame, to) - 1);
    }
    context.rect(left, 0, Math.max(frame.right + 1 - left, 0), frame.bottom + 1);
    context.clip();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Series} series
 * @param {string} colour
 */
export function drawLine(context, frame, series, colour) {
    const y = (/** @type {number} */ level) => yOf(frame, level - series.line.offset);
    const columns = columnsOf(frame, series);
    const boxes = new Path2D();
    const line = new Path2D();
    let level = columns[0].highest.level;
    line.moveTo(columns[0].box?.left ?? columns[0].x, y(level));
    for (const { x, box, highest, lowest, latest } of columns) {
        line.lineTo(box?.left ?? x, y(level));
        level = latest.last;
        if (box) {
            boxes.rect(box.left, y(highest.level), box.right - box.left, y(lowest) - y(highest.level));
            line.moveTo(x, y(lowest));
            line.lineTo(x, y(highest.level));
            line.moveTo(box.right, y(level));
        } else {
            line.lineTo(x, y(highest.level));
            line.lineTo(x, y(lowest));
            line.lineTo(x, y(level));
        }
    }
    line.lineTo(xOf(frame, endOf(series, frame.axis)), y(level));

    clipToRecording(context, frame, series);
    context.strokeStyle = colour;
    context.fillStyle = colour;
    // Wider lines take a browser many times as long.
    context.lineWidth = 1;
    context.lineJoin = "bevel";
    context.setLineDash(series.line.isDashed ? [4, 2] : []);
    context.stroke(line);
    context.globalAlpha = 0.22;
    context.fill(boxes);
    context.restore();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Series} series
 * @param {string} colour
 */
export function drawReserved(context, frame, series, colour) {
    const columns = columnsOf(frame, series).filter((column) => column.reserved > 0);
    clipToRecording(context, frame, series);
    context.beginPath();
    columns.forEach(({ x, reserved }, place) => {
        const y = yOf(frame, reserved - series.line.offset);
        context.lineTo(x, y);
        context.lineTo(columns.at(place + 1)?.x ?? xOf(frame, endOf(series, frame.axis)), y);
    });
    context.strokeStyle = colour;
    context.setLineDash([7, 4]);
    context.stroke();
    context.restore();
}

/**
 * Each column shows the moment at which its level was highest, as in the picture.
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @param {Series} series
 * @param {PageData} page
 */
export function drawRoles(context, frame, series, page) {
    const pixel = 1 / devicePixelRatio;
    const columns = columnsOf(frame, series);
    const colours = [themeColour("older"), ...page.roles.map((role) => cssColour(role.colour)), themeColour("grid")];
    /** @type {[number, number, number, number][][]} rectangles, which paint much faster singly than as one path */
    const areas = colours.map(() => []);
    /** @type {(eventRange: EventRange, left: number, right: number) => void} */
    const addStack = (eventRange, left, right) => {
        let level = 0;
        let bottom = frame.bottom;
        for (const [layer, bytes] of [eventRange.older, ...eventRange.roles, Infinity].entries()) {
            level = Math.min(level + bytes, eventRange.level);
            const top = Math.round(yOf(frame, level - series.line.offset) / pixel) * pixel;
            if (top < bottom) {
                areas[layer].push([left, top, right - left, bottom - top]);
                bottom = top;
            }
        }
    };
    columns.forEach(({ x, box, highest, latest }, place) => {
        const next = columns.at(place + 1);
        const right = next ? (next.box?.left ?? next.x) : xOf(frame, endOf(series, frame.axis));
        const end = box?.right ?? x + pixel;
        addStack(highest, box?.left ?? x, end);
        // Of what followed, only the level is known unless the last event was a moment.
        const isKnown = latest.last === latest.level;
        const after =
            isKnown || right - end < WIDEST_UNRESOLVED
                ? latest
                : { ...latest, older: 0, roles: latest.roles.map(() => 0), level: latest.last };
        if (right > end) {
            addStack(after, end, right);
        }
    });

    clipToRecording(context, frame, series);
    areas.forEach((area, layer) => {
        context.fillStyle = colours[layer];
        area.forEach((rectangle) => context.fillRect(...rectangle));
    });
    context.restore();
}
