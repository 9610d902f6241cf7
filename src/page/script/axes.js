// A chart's scales, its grid and their labels. Lengths are CSS pixels.

import { BYTE_UNITS, themeColour, TIME_UNITS } from "./format.js";
import { clamp } from "./series.js";

/**
 * Canvases lose precision far outside their edges, so what lies there is brought near.
 * @param {Frame} frame
 * @param {number} place
 */
export function xOf(frame, place) {
    const x = frame.left + ((place - frame.from) / (frame.to - frame.from)) * (frame.right - frame.left);
    return clamp(x, frame.left - 10, frame.right + 10);
}

/**
 * @param {Frame} frame
 * @param {number} x
 */
export function placeAt(frame, x) {
    return frame.from + ((x - frame.left) / (frame.right - frame.left)) * (frame.to - frame.from);
}

/**
 * @param {Frame} frame
 * @param {number} level
 */
export function yOf(frame, level) {
    const y = frame.bottom - ((level - frame.low) / (frame.high - frame.low)) * (frame.bottom - frame.top);
    return clamp(y, frame.top - 10, frame.bottom + 10);
}

/**
 * The largest of the units that the value reaches.
 * @param {number} value
 * @param {number} base
 * @param {string[]} names
 */
function unitFor(value, base, names) {
    const place = clamp(Math.floor(Math.log(Math.max(value, 1)) / Math.log(base)), 0, names.length - 1);
    return { size: base ** place, name: names[place] };
}

/**
 * Round values in a range: 1, 2 or 5 times a power of ten of the unit apart, and no closer than `least`.
 * @param {number} from
 * @param {number} to
 * @param {number} most
 * @param {number} unit
 * @param {number} least
 */
function ticksBetween(from, to, most, unit, least) {
    const rough = Math.max((to - from) / Math.max(most, 1), least) / unit;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const decimals = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
    const ticks = [];
    for (let number = Math.ceil(from / unit / step); number * step * unit <= to; number++) {
        ticks.push({ value: number * step * unit, label: (number * step).toFixed(number === 0 ? 0 : decimals) });
    }
    return ticks;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} colour
 * @param {[number, number, number, number]} ends
 * @param {number[]} [dashes]
 */
export function drawRule(context, colour, [fromX, fromY, toX, toY], dashes = []) {
    context.strokeStyle = colour;
    context.lineWidth = 1;
    context.setLineDash(dashes);
    context.beginPath();
    context.moveTo(Math.floor(fromX) + 0.5, Math.floor(fromY) + 0.5);
    context.lineTo(Math.floor(toX) + 0.5, Math.floor(toY) + 0.5);
    context.stroke();
    context.setLineDash([]);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 * @returns {string} the unit of its labels
 */
export function drawLevelAxis(context, frame) {
    const unit = unitFor(Math.max(frame.high, -frame.low), 1024, BYTE_UNITS);
    const grid = themeColour("grid");
    context.fillStyle = themeColour("muted");
    context.textAlign = "right";
    context.textBaseline = "middle";
    const most = Math.max((frame.bottom - frame.top) / 34, 2);
    for (const { value, label } of ticksBetween(frame.low, frame.high, most, unit.size, 1)) {
        const y = yOf(frame, value);
        drawRule(context, grid, [frame.left, y, frame.right, y]);
        context.fillText(label, frame.left - 6, y, frame.left - 6);
    }
    return unit.name;
}

/** @param {Frame} frame */
function placeUnit(frame) {
    return frame.axis === "time" ? unitFor(frame.to, 1000, TIME_UNITS) : { size: 1, name: "" };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Frame} frame
 */
export function drawPlaceAxis(context, frame) {
    // A narrow range far from zero needs many digits.
    const digits = Math.log10(Math.max(frame.to, 1) / (frame.to - frame.from));
    const most = (frame.right - frame.left) / (56 + 8 * Math.max(digits, 0));
    const grid = themeColour("grid");
    context.fillStyle = themeColour("muted");
    context.textAlign = "center";
    context.textBaseline = "top";
    const least = frame.axis === "step" ? 0 : 1;
    for (const { value, label } of ticksBetween(frame.from, frame.to, most, placeUnit(frame).size, least)) {
        const x = xOf(frame, value);
        drawRule(context, grid, [x, frame.top, x, frame.bottom]);
        context.fillText(label, Math.min(x, frame.right + 8 - context.measureText(label).width / 2), frame.bottom + 6);
    }
    drawRule(context, themeColour("frame"), [frame.left, frame.bottom, frame.right, frame.bottom]);
    drawRule(context, themeColour("frame"), [frame.left, frame.top, frame.left, frame.bottom]);
}

/** @param {Frame} frame */
export function placeAxisName(frame) {
    const names = {
        time: `Time since the first memory event (${placeUnit(frame).name})`,
        step: "Steps completed",
        events: "Allocations made",
    };
    return names[frame.axis];
}
