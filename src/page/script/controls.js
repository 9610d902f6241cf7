// The buttons above the charts, the list of runs, and the notice under the charts.

import { nameOf, runSwatch, seriesByRole } from "./charts.js";
import { plotCommand } from "./commands.js";
import { isPastResolution } from "./curves.js";
import { button, cssColour, element, formatBytes, swatch, themeColour } from "./format.js";
import { goToEventRange, panBy, zoomBy } from "./pointer.js";
import { OLDER_ROW, unaccountedOf } from "./rows.js";
import { peakOf } from "./series.js";
import { chosenMoment, possibleAxes, shownSeries } from "./view.js";

/**
 * @param {string} label
 * @param {HTMLElement[]} buttons
 */
function buttonGroup(label, buttons) {
    return element("div", { class: "group", role: "group", "aria-label": label }, ...buttons);
}

/**
 * @param {Explorer} explorer
 * @param {HTMLElement} holder
 */
export function showToolbar(explorer, holder) {
    const { view, page } = explorer;
    /** @type {(id: string, label: string, isOn: boolean, change: Partial<View>) => HTMLElement} */
    const choice = (id, label, isOn, change) =>
        button(label, () => explorer.update(change), { id, "aria-pressed": String(isOn) });
    /** @type {(id: string, label: string, title: string, action: () => void) => HTMLElement} */
    const tool = (id, label, title, action) => button(label, action, { id, title, "aria-label": title });
    const axisNames = { time: "Time", step: "Step", events: "Allocations" };
    const axes = possibleAxes(page).map((axis) =>
        choice(`axis-${axis}`, axisNames[axis], axis === view.axis, { axis }),
    );

    const forms = [
        choice("lines", "Lines", !view.byRole, { byRole: false }),
        choice("roles", "Roles", view.byRole, { byRole: true }),
    ];

    holder.replaceChildren(
        ...(page.runs.some((run) => run.data.hasBlocks) ? [buttonGroup("Show", forms)] : []),
        ...(axes.length > 1 ? [buttonGroup("Line up by", axes)] : []),
        buttonGroup("Zoom", [
            tool("pan-left", "←", "Pan left", () => panBy(explorer, -0.25)),
            tool("zoom-out", "−", "Zoom out", () => zoomBy(explorer, 2)),
            tool("zoom-in", "+", "Zoom in", () => zoomBy(explorer, 0.5)),
            tool("pan-right", "→", "Pan right", () => panBy(explorer, 0.25)),
            tool("reset", "Reset", "Reset the zoom", () => explorer.update({ zoom: null })),
        ]),
    );
}

/**
 * @param {Explorer} explorer
 * @param {Series} series the highest of its run on the first axis that has the run
 * @param {Series} coloured the one whose colour stands for the run
 */
function runSwitch(explorer, series, coloured) {
    const box = element("input", { type: "checkbox", id: `run-${series.runPlace}` });
    box.checked = !explorer.view.hidden.has(series.runPlace);
    box.disabled = shownSeries(explorer).every((other) => other.run === series.run);
    box.addEventListener("change", () => {
        const others = [...explorer.view.hidden].filter((run) => run !== series.runPlace);
        explorer.update({ hidden: new Set(box.checked ? others : [...others, series.runPlace]) });
    });
    const peak = element("span", { class: "muted" }, formatBytes(peakOf(series)));
    return element("label", {}, box, runSwatch(coloured), element("span", { class: "label" }, series.run.label), peak);
}

/**
 * Tab then passes the boxes in one step, and the arrow keys move among them.
 * @param {HTMLInputElement[]} boxes
 */
function makeOneTabStop(boxes) {
    /** @type {Record<string, number>} */
    const steps = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
    boxes.forEach((box, place) => {
        box.tabIndex = place === 0 ? 0 : -1;
        box.addEventListener("keydown", (event) => {
            if (event.key in steps) {
                event.preventDefault();
                boxes.at((place + steps[event.key]) % boxes.length)?.focus();
            }
        });
    });
}

/**
 * @param {Explorer} explorer
 * @param {HTMLElement} holder
 */
export function showRuns(explorer, holder) {
    /** @type {Map<RunData, Series>} */
    const leaders = new Map();
    for (const series of explorer.all) {
        const leader = leaders.get(series.run) ?? series;
        const isHigher = series.panel === leader.panel && peakOf(series) > peakOf(leader);
        leaders.set(series.run, isHigher ? series : leader);
    }
    holder.hidden = leaders.size < 2;
    holder.classList.toggle("many", leaders.size > 16);
    // A run can be part of the band on one axis, and have a line of its own on another.
    const lines = explorer.all.filter((series) => series.line.role !== "band");
    const standingOut = [];
    const inBand = [];
    for (const leader of leaders.values()) {
        const line = [leader, ...lines].find((series) => series.run === leader.run && series.line.role !== "band");
        if (line) {
            standingOut.push(runSwitch(explorer, leader, line));
        } else {
            inBand.push(runSwitch(explorer, leader, leader));
        }
    }
    holder.replaceChildren(...standingOut, ...inBand);
    if (leaders.size > 4) {
        makeOneTabStop([...holder.querySelectorAll("input")].filter((box) => !box.disabled));
        const others = explorer.page.runs
            .map((_, run) => run)
            .filter((run) => run !== chosenMoment(explorer).series.runPlace);
        holder.prepend(
            buttonGroup("Runs", [
                button("All", () => explorer.update({ hidden: new Set() }), { id: "show-all" }),
                button("Only the chosen", () => explorer.update({ hidden: new Set(others) }), { id: "show-one" }),
            ]),
        );
    }
}

/**
 * The choice of a run, and the ways to its peak and its failed requests.
 * @param {Explorer} explorer
 * @param {HTMLElement} holder
 */
export function showChooser(explorer, holder) {
    const { series, place } = chosenMoment(explorer);
    const options = shownSeries(explorer).map(
        (other) => new Option(nameOf(other), String(explorer.all.indexOf(other)), false, other === series),
    );
    const list = element("select", { id: "series", "aria-label": "The run to explain" }, ...options);
    list.addEventListener("change", () =>
        explorer.update({ series: Number(list.value), eventRange: null, owner: null }),
    );

    const { failures } = series.device;
    const buttons = [
        button("Peak", () => goToEventRange(explorer, series.peak), {
            id: "to-peak",
            "aria-pressed": String(place === series.peak),
        }),
    ];
    if (failures.length > 0) {
        const next = failures.find((failure) => failures.includes(place) && failure > place) ?? failures[0];
        const attributes = { id: "to-failure", class: "up", "aria-pressed": String(failures.includes(place)) };
        buttons.push(button("Out of memory", () => goToEventRange(explorer, next), attributes));
    }
    holder.replaceChildren(
        options.length > 1 ? list : element("h2", {}, nameOf(series)),
        buttonGroup("Go to", buttons),
    );
}

/**
 * Says where the charts show less than the trace has, and how to get the rest.
 * @param {Explorer} explorer
 * @param {HTMLElement} holder
 * @param {Chart[]} charts
 */
export function showResolution(explorer, holder, charts) {
    const chosen = chosenMoment(explorer).series;
    const isOfInterest = (/** @type {Series} */ series) => !series.panel.isThin || series === chosen;
    const coarse = charts.flatMap((chart) =>
        chart.series.filter((series) => isOfInterest(series) && isPastResolution(chart.frame, series)),
    );
    holder.hidden = coarse.length === 0;
    if (coarse.length === 0) {
        return;
    }
    const series = coarse.includes(chosen) ? chosen : coarse[0];
    holder.replaceChildren(
        "This is past the page's resolution: of several events it has only the exact highest and lowest level. ",
    );
    if (!series.run.data.hasClock) {
        return;
    }
    const command = plotCommand(series, charts[0].frame);
    holder.append(`To draw this window of ${series.run.label} from the trace:`, element("code", {}, command));
}

/**
 * @param {Explorer} explorer
 * @param {HTMLElement} holder
 */
export function showRoleLegend(explorer, holder) {
    holder.hidden = !explorer.view.byRole;
    if (holder.hidden) {
        return;
    }
    const eventRanges = seriesByRole(explorer).flatMap((series) => series.eventRanges);
    const roles = explorer.page.roles.filter((_, role) => eventRanges.some((eventRange) => eventRange.roles[role] > 0));
    const entries = roles.map((role) => element("span", {}, swatch(cssColour(role.colour)), role.name));
    if (eventRanges.some((eventRange) => eventRange.older > 0)) {
        entries.unshift(element("span", {}, swatch(themeColour("older")), OLDER_ROW));
    }
    if (eventRanges.some((eventRange) => eventRange.last !== eventRange.level || unaccountedOf(eventRange) > 0)) {
        entries.push(element("span", {}, swatch(themeColour("grid")), "(only the level is known)"));
    }
    holder.replaceChildren(...entries);
}
