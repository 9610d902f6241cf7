"""Turns the profiler's file into a recording. docs/formats.md describes what it adds.

The recorder's spans are only numbered while the program runs, since the profiler garbles names that are not plain
ASCII. Here they get their meaning. All events that need no change are copied as they stand, without being parsed.
"""

from __future__ import annotations

import gzip
import json
import mmap
import os
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Iterator, NamedTuple

from . import levels, missed_frees
from .levels import Mark, MemoryEvent, ModelStorages, Release
from .missed_frees import FindRemains

SCHEMA = 1
OWN_PREFIXES = tuple(f"tracepeak.{kind}#" for kind in ("call", "mark", "zero_grad", "drop"))
CALL_PREFIX, MARK_PREFIX, ZEROING_PREFIX, DROP_PREFIX = OWN_PREFIXES
OPTIMIZER_PREFIX, GLOO_PREFIX = "Optimizer.step#", "gloo:"
WANTED_STARTS = ('[memory]"', '[OutOfMemory]"', *OWN_PREFIXES, OPTIMIZER_PREFIX, GLOO_PREFIX, "c10d::",
                 "aten::flatten_dense_tensors")
WANTED_NAME = re.compile(f'"name": ?"(?={"|".join(map(re.escape, WANTED_STARTS))})'.encode())
REST_OF_EVENT = re.compile(rb'[^{}]*(?:\{[^{}]*\})?[^{}]*\}\s*,')
OWN_PATH = re.compile(rb',\s*"traceName": ?"[^"]*"')
START_OF_EVENTS = re.compile(rb'"traceEvents": ?\[')


class Layer(NamedTuple):
    module_class: str
    path: str  # for a whole model, its class


@dataclass
class Call:
    layer: int
    statements: set[str] = field(default_factory=set)


@dataclass
class Notes:
    """What the recorder knows. The span of a call, a mark or a drop has its place in that list."""

    layers: list[Layer] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    marks: list[ModelStorages | Release | None] = field(default_factory=list)
    dropped: list[int | None] = field(default_factory=list)  # the addresses of outputs
    step_marks: list[int] = field(default_factory=list)  # the start of the first step, and the end of each
    job: dict[str, int] = field(default_factory=dict)
    gpu_room: dict[int, int] = field(default_factory=dict)  # by index
    is_whole: bool = True


class Span(NamedTuple):
    start: int
    end: int
    thread: int


@dataclass
class Contents:
    """What is read from the profiler's file. Times are nanoseconds."""

    process: int = 0
    memory: list[MemoryEvent] = field(default_factory=list)
    calls: list[tuple[int, Span]] = field(default_factory=list)
    marks: dict[int, Span] = field(default_factory=dict)
    drops: dict[int, Span] = field(default_factory=dict)
    zeroings: list[tuple[str, Span]] = field(default_factory=list)
    optimizer_steps: list[tuple[str, Span]] = field(default_factory=list)
    collectives: list[Span] = field(default_factory=list)  # where the program starts one, or flattens tensors for one
    gloo_work: list[Span] = field(default_factory=list)
    replaced: list[tuple[int, int]] = field(default_factory=list)  # the ranges of bytes that are not copied


def nanoseconds(microseconds: Decimal | int) -> int:
    return int(microseconds * 1000)


def microseconds(time: int) -> str:
    return f"{time // 1000}.{time % 1000:03}"


def span_around(spans: list[Span], time: int) -> Span | None:
    """The outermost of the sorted spans that holds that time."""
    found = None
    place = bisect_right(spans, (time + 1,))
    # An optimizer may wrap another, or several in turn.
    for span in reversed(spans[max(place - 8, 0):place]):
        if span.end >= time:
            found = span
    return found


def read_event(event: dict[str, Any], contents: Contents) -> bool:
    """Returns whether the event will be written anew."""
    name, time = event["name"], nanoseconds(event["ts"])
    contents.process = event["pid"]
    if name.startswith("["):
        args = event["args"]
        contents.memory.append(MemoryEvent(
            time, event["tid"], args["Device Type"], args["Device Id"], args.get("Addr", 0) % 2**64, args["Bytes"],
            args["Total Allocated"], args["Total Reserved"], has_failed=name != "[memory]"))
        return True
    span = Span(time, time + max(nanoseconds(event["dur"]), 0), event["tid"])
    if name.startswith(CALL_PREFIX):
        contents.calls.append((int(name[len(CALL_PREFIX):]), span))
    elif name.startswith(MARK_PREFIX):
        contents.marks[int(name[len(MARK_PREFIX):])] = span
    elif name.startswith(DROP_PREFIX):
        contents.drops[int(name[len(DROP_PREFIX):])] = span._replace(end=span.start)
    elif name.startswith(ZEROING_PREFIX):
        contents.zeroings.append((name[len(ZEROING_PREFIX):], span))
    elif name.startswith(OPTIMIZER_PREFIX):
        contents.optimizer_steps.append((name, span))
    elif name.startswith(GLOO_PREFIX):
        contents.gloo_work.append(span)
    else:
        contents.collectives.append(span)
    return name.startswith((*OWN_PREFIXES, OPTIMIZER_PREFIX))


def find_gloo_buffers(contents: Contents) -> None:
    """Gives each block that is allocated for a collective the end of that collective."""
    for event in contents.memory:
        if event.device == levels.CPU and event.change > 0 and span_around(contents.collectives, event.time):
            work = bisect_right(contents.gloo_work, (event.time,))
            if work < len(contents.gloo_work):
                event.collective_end = contents.gloo_work[work].end


def read(text: mmap.mmap | bytes, position: int) -> Contents:
    contents = Contents()
    decoder = json.JSONDecoder(parse_float=Decimal)
    for name in WANTED_NAME.finditer(text, position):
        rest = REST_OF_EVENT.match(text, name.end())
        if not rest:
            raise ValueError(f"the profiler wrote an event of an unknown form at byte {name.start()}")
        start = text.rfind(b"{", 0, name.start())
        if read_event(decoder.decode(text[start:rest.end() - 1].decode()), contents):
            contents.replaced.append((start, rest.end()))
    path = OWN_PATH.search(text, contents.replaced[-1][1] if contents.replaced else position)
    if path:
        contents.replaced.append(path.span())
    # The recording ends within an optimizer's step. PyTorch gives that no length, or adds the time it takes to stop.
    end = max((mark.end for mark in contents.marks.values()), default=0)
    contents.optimizer_steps = [
        (name, span if span.start < span.end <= end else span._replace(end=max(span.start, end)))
        for name, span in contents.optimizer_steps]
    for spans in contents.collectives, contents.gloo_work:
        spans.sort()
    if contents.gloo_work:
        find_gloo_buffers(contents)
    return contents


def describe(layers: list[Layer]) -> str:
    """Names the layer, or for a block that holds tensors of several the path that they share."""
    layer = layers[0]
    if any(other != layer for other in layers):
        layer = Layer("Module", ".".join(os.path.commonprefix([other.path.split(".") for other in layers])))
    return f"{layer.module_class}: {layer.path or '(several layers)'}"


def write_span(category: str, name: str, span: Span, process: int) -> str:
    return (f'{{"ph": "X", "cat": "{category}", "name": {json.dumps(name)}, "pid": {process}, "tid": {span.thread}, '
            f'"ts": {microseconds(span.start)}, "dur": {microseconds(span.end - span.start)}}}')


def write_memory(event: MemoryEvent, process: int) -> str:
    name, address = ("[OutOfMemory]", "") if event.has_failed else ("[memory]", f'"Addr": {event.address}, ')
    return (f'{{"ph": "i", "cat": "cpu_instant_event", "s": "t", "name": "{name}", "pid": {process}, '
            f'"tid": {event.thread}, "ts": {microseconds(event.time)}, "args": {{"Device Type": {event.device_type}, '
            f'"Device Id": {event.device_id}, {address}"Bytes": {event.size}, "Total Allocated": {event.total}, '
            f'"Total Reserved": {event.reserved}}}}}')


def list_steps(contents: Contents, notes: Notes) -> list[Span]:
    """A mark within an optimizer's step stands for its edge, so that the spans nest."""
    marks = [contents.marks[number] for number in notes.step_marks if number in contents.marks]
    optimizer_steps = sorted(span for _, span in contents.optimizer_steps)
    around = [span_around(optimizer_steps, mark.start) or mark for mark in marks]
    edges = [span.start for span in around[:1]] + [span.end for span in around[1:]]
    return [Span(start, end, marks[0].thread) for start, end in zip(edges, edges[1:])]


def write_new_events(contents: Contents, steps: list[Span], notes: Notes, find_remains: FindRemains) -> Iterator[str]:
    process = contents.process
    for number, step in enumerate(steps, 1):
        yield write_span("user_annotation", f"ProfilerStep#{number}", step, process)
    for name, span in contents.optimizer_steps:
        yield write_span("user_annotation", name, span, process)
    for number, span in contents.calls:
        call = notes.calls[number]
        yield write_span("python_function", f"nn.Module: {describe([notes.layers[call.layer]])}", span, process)
        for statement in sorted(call.statements):
            yield write_span("python_function", statement, Span(span.end - 1, span.end - 1, span.thread), process)
    for number, span in contents.drops.items():
        if address := notes.dropped[number]:
            yield write_span("python_function", f"[dropped] {address:#x}", span, process)
    for effect, span in contents.zeroings:
        yield write_span("python_function", f"[zero_grad] {effect}", span, process)
    marks = [Mark(span.start, span.thread, change) for number, span in contents.marks.items()
             if (change := notes.marks[number]) is not None]
    for event in levels.complete(contents.memory + missed_frees.find(contents.memory, marks, find_remains), marks):
        yield write_memory(event, process)
        if event.kind:
            name = f"[{event.kind}] {describe([notes.layers[layer] for layer in event.layers])}"
            yield write_span("python_function", name, Span(event.time, event.time + 1, event.thread), process)


def write(source: str, target: str, notes: Notes, find_remains: FindRemains) -> bool:
    """Returns False, and writes nothing, if the profiler saw no memory and no model."""
    with open(source, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        opening = START_OF_EVENTS.search(text)
        if not opening:
            raise ValueError("the profiler wrote no events")
        contents = read(text, opening.end())
        if not contents.memory and not contents.calls:
            return False
        steps = list_steps(contents, notes)
        recording: dict[str, Any] = {"schema": SCHEMA, "whole": notes.is_whole, "steps": len(steps)}
        if notes.gpu_room:
            recording["gpus"] = [{"id": gpu, "room": room} for gpu, room in notes.gpu_room.items()]
        header = {"tracepeakRecording": recording, "profile_memory": 1}
        if notes.job:
            header["distributedInfo"] = notes.job
        with gzip.GzipFile(target, "wb", compresslevel=4) as out:
            out.write(json.dumps(header)[:-1].encode() + b"," + text[text.find(b"{") + 1:opening.end()])
            for event in write_new_events(contents, steps, notes, find_remains):
                out.write(f"\n  {event},".encode())
            position = opening.end()
            for start, end in [*contents.replaced, (len(text), len(text))]:
                for piece in range(position, start, 1 << 20):
                    out.write(text[piece:min(piece + (1 << 20), start)])
                position = end
    return True
