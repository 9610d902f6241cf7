// Command lines that answer from the trace what the page cannot.

import { showsReserved, eventRangesBetween } from "./series.js";

/**
 * @param {number} from
 * @param {number} to
 */
function windowOptions(from, to) {
    return ` --from ${from}ns --to ${to}ns`;
}

/**
 * Null if no option names that moment.
 * @param {Series} series
 * @param {number} place
 */
export function explainCommand(series, place) {
    const { hasClock, isWhole, end } = series.run.data;
    const command = `tracepeak explain${series.run.operands} --device ${series.device.word} --top 0`;
    const isFirstFailure = place === series.device.failures[0];
    const isNamed = isFirstFailure || place === series.peak;
    if (!hasClock && !(isWhole && isNamed)) {
        return null;
    }
    const window = isWhole ? "" : windowOptions(series.eventRanges[0].time, end);
    if (!isNamed) {
        return `${command}${window} --at ${series.eventRanges[place].time}ns`;
    }
    // Several events can share a time, so these two moments go by their names.
    return command + window + (isFirstFailure ? " --at oom" : "");
}

/**
 * The one for a page of just what is in the frame. The run must have a clock.
 * @param {Series} series
 * @param {Frame} frame
 */
export function plotCommand(series, { axis, from, to }) {
    let window = windowOptions(Math.floor(from), Math.ceil(to));
    if (axis !== "time") {
        const { first, last } = eventRangesBetween(series, axis, from, to);
        const following = series.eventRanges.at(last + 1) ?? series.eventRanges[last];
        window = windowOptions(series.eventRanges[first].from, following.to);
    }
    const reserved = showsReserved(series) ? " --reserved" : "";
    return `tracepeak plot${series.run.operands} --device ${series.device.word}${reserved}${window} -o window.html`;
}
