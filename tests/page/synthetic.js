// Writes synthetic traces of one GPU. Times are microseconds.

import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";

export const MIB = 1 << 20;

class Recorder {
    constructor(file) {
        this.file = file;
        this.waiting = [];
        this.total = 0;
        this.pid = 1;
    }

    add(event) {
        this.waiting.push(`,\n${JSON.stringify({ pid: this.pid, tid: 1, ...event })}`);
        if (this.waiting.length === 10000) {
            this.flush();
        }
    }

    flush() {
        writeSync(this.file, this.waiting.join(""));
        this.waiting = [];
    }

    span(cat, name, ts, dur) {
        this.add({ ph: "X", cat, name, ts, dur });
    }

    /** A free has negative bytes. */
    memory(ts, bytes, address) {
        this.total += bytes;
        const args = { "Device Type": 1, "Device Id": 0, Addr: address, Bytes: bytes, "Total Allocated": this.total };
        this.add({ ph: "i", name: "[memory]", ts, args });
    }

    allocate(operator, ts, bytes, address) {
        this.span("cpu_op", operator, ts, 1);
        this.memory(ts + 0.5, bytes, address);
    }
}

export function writeTrace(path, fill) {
    mkdirSync(dirname(path), { recursive: true });
    const recorder = new Recorder(openSync(path, "w"));
    writeSync(recorder.file, '{"traceEvents":[{"ph":"M","name":"process_name","pid":1,"args":{"name":"python"}}');
    fill(recorder);
    recorder.flush();
    writeSync(recorder.file, "]}\n");
    closeSync(recorder.file);
}

/** It rises to that peak and falls again. */
export function writePeak(path, bytes) {
    writeTrace(path, (trace) => {
        trace.allocate("aten::mm", 10, bytes, 1);
        trace.memory(20, -bytes, 1);
    });
}
