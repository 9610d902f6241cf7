// What page.c and run_data.c write. Sizes are bytes, times are nanoseconds since the run's time zero, and colours are
// 0xRRGGBB. A text is a place in its run's `texts`, or -1 for none.

type Axis = "time" | "step" | "events";

interface PageData {
    axis: Axis;
    levelName: string;
    roles: { name: string; colour: number }[];
    panels: PanelData[];
    runs: RunData[];
}

interface PanelData {
    title: string;
    remark: string;
    isThin: boolean;
    /** A level that its scale holds in any case. */
    top: number;
    /** 0 if none is drawn. */
    capacity: number;
    lines: LineData[];
}

interface LineData {
    run: number;
    device: number;
    role: "level" | "reserved" | "band";
    colour: number;
    isDashed: boolean;
    /** What is taken off every level. */
    offset: number;
}

interface RunData {
    label: string;
    /** The place of the run that it is compared with, or -1. */
    reference: number;
    /** It is another version of its reference, and not another rank of the same job. */
    isVariant: boolean;
    /** Each owner that the reference has too, by its text in either run. Null if their owners do not compare. */
    ownerPairs: [own: number, reference: number][] | null;
    /** The words, each after a space, that make a command read this run again. */
    operands: string;
    data: {
        hasClock: boolean;
        /** Otherwise its devices are counters, which have neither roles nor owners. */
        hasBlocks: boolean;
        /** Otherwise it is a window, from the time of each device's first event range to `end`. */
        isWhole: boolean;
        end: number;
        steps: StepsRow[];
        gaps: [from: number, to: number][];
        devices: DeviceData[];
        /** Those of the blocks' stacks. `caller` is the place of the frame around it, or -1. */
        frames: [text: number, caller: number][];
        texts: string[];
    };
}

/** One step, or where there are thousands, several in a row. `place` counts from 0, and `number` is the profiler's. */
type StepsRow = [from: number, to: number, place: number, count: number, number: number | null];

interface DeviceData {
    name: string;
    /** The same, for a shell. */
    word: string;
    eventRanges: EventRangeRow[];
    /** The places of the event ranges that are a failed request. */
    failures: number[];
    blocks: BlockRow[];
}

/** Events that follow one another, and what is live at the first moment at which they reach their highest level. */
type EventRangeRow = [
    time: number,
    sinceFirstEvent: number,
    untilLastEvent: number,
    allocations: number,
    events: number,
    level: number,
    aboveLowest: number,
    aboveLast: number,
    reserved: number,
    bytesOfEvent: number,
    phase: number,
    ownerOfEvent: number,
    older: number,
    roles: number[],
    ownerCount: number,
    /** Owners and their bytes in turn, where those differ from the range before. With 0, it is no longer listed. */
    changedOwners: number[],
];

/** It is live at the moments of the event ranges from `first` up to but without `end`. */
type BlockRow = [
    size: number,
    first: number,
    end: number,
    owner: number,
    operator: number,
    role: number,
    time: number | null,
    /** The innermost of its stack, or -1. */
    frame: number,
];
