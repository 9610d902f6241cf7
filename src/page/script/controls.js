// The buttons above the charts, the list of runs, and the notice under the charts.

import { nameOf, runSwatch, seriesByRole } from "./charts.js";
import { plotCommand } from "./commands.js";
import { isPastResolution } from "./curves.js";
import { button, cssColour, element, formatBytes, swatch, themeColour } from "./format.js";
import { goToEventRange, panBy, zoomBy } from "./pointer.js";
import { OLDER_ROW } from "./rows.js";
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
        choice(`axis-${axis}`, axisNames[axis], axis === view.axis, { axis, zoom: null }),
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
 * One run must stay in sight. The one that is explained is then among those that do.
 * @param {Explorer} explorer
 * @param {Set<number>} hidden
 */
function hideRuns(explorer, hidden) {
    if (hidden.has(chosenMoment(explorer).series.runPlace)) {
        const left = explorer.all.findIndex((series) => !hidden.has(series.runPlace));
        explorer.update({ hidden, series: left, eventRange: null, owner: null });
    } else {
        explorer.update({ hidden });
    }
}

/**
 * @param {Explorer} explorer
 * @param {Series} series the highest of its run on the first axis that has the run
 */
function runSwitch(explorer, series) {
    const box = element("input", { type: "checkbox", id: `run-${series.runPlace}` });
    box.checked = !explorer.view.hidden.has(series.runPlace);
    box.disabled = shownSeries(explorer).every((other) => other.run === series.run);
    box.addEventListener("change", () => {
        const others = [...explorer.view.hidden].filter((run) => run !== series.runPlace);
        hideRuns(explorer, new Set(box.checked ? others : [...others, series.runPlace]));
    });
    const peak = element("span", { class: "muted" }, formatBytes(series.eventRanges[series.peak].level));
    return element("label", {}, box, runSwatch(series), element("span", { class: "label" }, series.run.label), peak);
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
        const isHigher =
            series.panel === leader.panel &&
            series.eventRanges[series.peak].level > leader.eventRanges[leader.peak].level;
        leaders.set(series.run, isHigher ? series : leader);
    }
    holder.hidden = leaders.size < 2;
    holder.classList.toggle("many", leaders.size > 16);
    const inBand = [...leaders.values()].filter((series) => series.line.role === "band");
    const standingOut = [...leaders.values()].filter((series) => series.line.role !== "band");
    holder.replaceChildren(...[...standingOut, ...inBand].map((series) => runSwitch(explorer, series)));
    if (leaders.size > 4) {
        const others = explorer.page.runs
            .map((_, run) => run)
            .filter((run) => run !== chosenMoment(explorer).series.runPlace);
        holder.prepend(
            buttonGroup("Runs", [
                button("All", () => hideRuns(explorer, new Set()), { id: "show-all" }),
                button("Only the chosen", () => hideRuns(explorer, new Set(others)), { id: "show-one" }),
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
    holder.replaceChildren(...entries);
}
