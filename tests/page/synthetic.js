// Writes synthetic traces. Times are microseconds.

import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { dirname } from "node:path";

export const MIB = 1 << 20;

class Recorder {
    constructor(file) {
        this.file = file;
        this.waiting = [];
        this.total = 0;
        this.pid = 1;
        this.device = { "Device Type": 1, "Device Id": 0 };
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

    /** Later events are on that GPU, or for -1 on the CPU, which holds nothing yet. */
    switchTo(id) {
        this.device = { "Device Type": id < 0 ? 0 : 1, "Device Id": id };
        this.total = 0;
    }

    fail(ts, bytes) {
        const totals = { "Total Allocated": this.total, "Total Reserved": this.total + 7 * MIB };
        this.add({ ph: "i", name: "[OutOfMemory]", ts, args: { ...this.device, Bytes: bytes, ...totals } });
    }

    /** A free has negative bytes. */
    memory(ts, bytes, address) {
        this.total += bytes;
        const args = { ...this.device, Addr: address, Bytes: bytes, "Total Allocated": this.total };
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

/** Its first GPU, its second and its CPU peak at those MiB, as far as they are given. */
export function writeDevices(path, { gpu, second, cpu, fails }) {
    writeTrace(path, (trace) => {
        for (const [id, mebibytes] of [
            [0, gpu],
            [1, second],
            [-1, cpu],
        ].filter(([, size]) => size)) {
            trace.switchTo(id);
            trace.allocate("aten::mm", 20 + 2 * id, mebibytes * MIB, 2 + id);
            if (fails && id === 0) {
                trace.fail(30, 9000 * MIB);
            }
            trace.memory(50 + id, -mebibytes * MIB, 2 + id);
        }
    });
}
