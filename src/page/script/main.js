// Builds the explorer from the page's data, and shows it again after each change of the view.

import { placeAxisName } from "./axes.js";
import { hasChangedWidth, showCharts } from "./charts.js";
import { showChooser, showResolution, showRoleLegend, showRuns, showToolbar } from "./controls.js";
import { showDetails } from "./details.js";
import { darkScheme, element } from "./format.js";
import { listenToPointer } from "./pointer.js";
import { decodeSeries } from "./series.js";
import { changeView, readFragment, writeFragment } from "./view.js";

function makeParts() {
    const stageLabel =
        "Charts. Arrow keys choose a moment, with Shift they pan; plus and minus zoom, 0 resets, p goes to the peak.";
    return {
        toolbar: element("div", { class: "toolbar" }),
        runs: element("div", { class: "runs" }),
        legend: element("div", { class: "legend" }),
        stage: element("div", { id: "stage", tabindex: "0", role: "application", "aria-label": stageLabel }),
        charts: element("div", {}),
        axisName: element("p", { class: "axis-name" }),
        resolution: element("p", { id: "resolution", role: "status" }),
        chooser: element("div", { class: "toolbar" }),
        details: element("div", { id: "details" }),
    };
}

function start() {
    /** @type {PageData} */
    const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
    const parts = makeParts();
    /** @type {Chart[]} */
    let charts = [];
    let fragmentTimer = 0;

    const drawCharts = () => {
        charts = showCharts(explorer, parts.charts, charts);
        parts.axisName.textContent = placeAxisName(charts[0].frame);
        showResolution(explorer, parts.resolution, charts);
        refreshTip();
    };
    const showAll = () => {
        // The elements are made anew, and the keyboard must not lose its place.
        const focused = document.activeElement?.id;
        document.body.classList.toggle("by-role", explorer.view.byRole);
        showToolbar(explorer, parts.toolbar);
        showRuns(explorer, parts.runs);
        showRoleLegend(explorer, parts.legend);
        showChooser(explorer, parts.chooser);
        showDetails(explorer, parts.details);
        drawCharts();
        document.getElementById(focused ?? "")?.focus({ preventScroll: true });
    };
    /** @param {Partial<View>} change */
    const update = (change) => {
        changeView(explorer, change);
        const changesOnlyCharts = Object.keys(change).every((key) => key === "zoom");
        if (changesOnlyCharts) {
            drawCharts();
        } else {
            showAll();
        }
        // Browsers refuse an address that changes as often as a drag would change it.
        clearTimeout(fragmentTimer);
        fragmentTimer = setTimeout(() => writeFragment(explorer), 100);
    };
    /** @type {Explorer} */
    const explorer = { page, all: decodeSeries(page), view: /** @type {View} */ ({}), update };

    let help = "Drag to zoom, with Shift to pan. Click to see what is live. Keys: ← → move, + − zoom, 0 reset, p peak.";
    if (matchMedia("(hover: none)").matches) {
        help = "Drag sideways to zoom. Tap a moment to see what is live then.";
    }
    parts.stage.append(parts.charts);
    const left = [parts.toolbar, parts.runs, parts.legend, parts.stage, parts.axisName, parts.resolution];
    document
        .getElementById("explorer")
        ?.replaceChildren(
            element("section", { class: "charts" }, ...left, element("p", { class: "muted help" }, help)),
            element("aside", { "aria-label": "What is live at the chosen moment" }, parts.chooser, parts.details),
        );
    const refreshTip = listenToPointer(explorer, parts.stage, () => charts);

    const showAddress = () => {
        readFragment(explorer);
        showAll();
    };
    addEventListener("hashchange", showAddress);
    darkScheme.addEventListener("change", showAll);
    showAddress();
    new ResizeObserver(() => {
        if (hasChangedWidth(charts[0])) {
            drawCharts();
        }
    }).observe(parts.stage);
}

start();
