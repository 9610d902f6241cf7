// What the script's modules hand to one another.

interface EventRange {
    /** The time of its first event. */
    from: number;
    /** That of its moment. */
    time: number;
    /** That of its last event. */
    to: number;
    allocations: number;
    events: number;
    level: number;
    lowest: number;
    last: number;
    reserved: number;
    bytes: number;
    phase: number;
    cause: number;
    older: number;
    roles: number[];
    ownerCount: number;
    changedOwners: number[];
}

/** Where an event range's first event, its moment and its last event lie on an axis. */
interface Places {
    from: number;
    at: number;
    to: number;
}

interface Series {
    runPlace: number;
    run: RunData;
    device: DeviceData;
    eventRanges: EventRange[];
    /** The place of the first of the highest. */
    peak: number;
    /** As far as they have been needed. */
    places: Map<Axis, Places[]>;
    line: LineData;
    panel: PanelData;
}

/** What a series has under the pointer. */
interface Pointed {
    series: Series;
    /** Of the event range that a click would choose. */
    place: number;
    where: "moment" | "within" | "after";
    /** As it is drawn there. */
    level: number;
    /** From the pointer, in pixels. */
    distance: number;
}

/** The moment of one of a series' event ranges. */
interface Moment {
    series: Series;
    place: number;
}

interface View {
    axis: Axis;
    /** Null shows all. */
    zoom: { from: number; to: number } | null;
    byRole: boolean;
    /** The places of runs. */
    hidden: Set<number>;
    /** The place of the one that is explained. */
    series: number;
    /** The place of its moment; null for the peak. */
    eventRange: number | null;
    /** The text of the one that is open. */
    owner: number | null;
}

interface Explorer {
    page: PageData;
    all: Series[];
    view: View;
    /** Shows the changed view. */
    update: (change: Partial<View>) => void;
}

/** The box within a chart's axes, and the data that its edges stand for. */
interface Frame {
    left: number;
    right: number;
    top: number;
    bottom: number;
    from: number;
    to: number;
    low: number;
    high: number;
    axis: Axis;
}

interface Chart {
    panel: PanelData;
    series: Series[];
    byRole: boolean;
    caption: HTMLElement;
    canvas: HTMLCanvasElement;
    /** As it was drawn last. */
    frame: Frame;
}

interface Row {
    name: string;
    bytes: number;
    /** Of a role. */
    colour?: string;
    /** Its text, if it can be opened. */
    owner?: number;
    /** From the reference. */
    change?: number;
}
