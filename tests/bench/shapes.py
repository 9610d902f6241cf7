"""Makes large traces from the samples."""

import gzip
import json
import random
import re
import textwrap
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "traces"


def sample(run):
    return gzip.decompress((SAMPLES / run / "transformer.json.gz").read_bytes()).decode()


def split_events(text):
    """The text of each event, as PyTorch laid it out."""
    decoder, at, events = json.JSONDecoder(), text.index("[", text.index('"traceEvents"')), []
    while (found := re.compile(r"[{\]]").search(text, at))[0] == "{":
        at = decoder.raw_decode(text, found.start())[1]
        events.append(text[found.start():at])
    return events


def write(path, events, size, separator=",\n  ", vary=None):
    """Repeats the events, each round later than the one before, until the file has that size."""
    pieces = re.split(r'(?<="ts":) ?(\d+)', separator.join(events))
    times = [int(piece) for piece in pieces[1::2]]
    period = max(times) - min(times) + 100
    with path.open("w") as file:
        file.write('{"traceEvents": [')
        shift = 0
        while file.tell() < size:
            pieces[1::2] = [str(time + shift) for time in times]
            text = "".join(pieces)
            file.write((separator if shift else "") + (vary(text) if vary else text))
            shift += period
        file.write("]}\n")


def dense(path, size):
    write(path, [event for event in split_events(sample("baseline")) if "python_function" not in event], size)


def frames(path, size):
    write(path, split_events(sample("checkpointed")), size)


def one_line(path, size):
    events = json.loads(sample("baseline"))["traceEvents"]
    write(path, [json.dumps(event, separators=(",", ":")) for event in events], size, ",")


def unrepeated(path, size):
    """The scanner's worst case: no event looks like an earlier one."""
    letters = random.Random(0)

    def vary(text):
        return re.sub('"ph"', lambda _: '"%s": 0, "ph"' % "".join(letters.choices("ABCDEFGHIJKLMNOPQRSTUV", k=6)), text)

    write(path, split_events(sample("baseline")), size, vary=vary)


def counters(path, size):
    """Nothing but samples, laid out as in TensorFlow's timeline."""
    levels = random.Random(0)
    samples = [{"ph": "C", "cat": "Memory", "name": "GPU_0_bfc", "pid": 0, "tid": 0, "ts": 16 * 10**14 + number,
                "args": {"GPU_0_bfc": levels.randrange(1 << 33)}} for number in range(10_000)]
    write(path, [textwrap.indent(json.dumps(sample, indent=4), 8 * " ") for sample in samples], size, ",\n")


def sized(path, blocks, size):
    """One step with that many blocks, which grow with the size. Every fiftieth is of this size's run alone."""
    shared, own = random.Random(0), random.Random(size)
    live, level, time = [], 0, 0
    with path.open("w") as file:
        def note(address, change):
            nonlocal level, time
            level, time = level + change, time + 1
            file.write(f'{"," if time > 1 else "["}{{"ph":"i","name":"[memory]","pid":1,"tid":1,"ts":{time},"args":'
                       f'{{"Device Type":0,"Device Id":-1,"Addr":{address},"Bytes":{change},'
                       f'"Total Allocated":{level}}}}}\n')

        for number in range(1, blocks + 1):
            live.append((2 * number, shared.randrange(1000, 100_000) * size))
            note(*live[-1])
            if own.random() < 0.02:
                note(1, 7 + size)
                note(1, -7 - size)
            if len(live) > 500:
                address, held = live.pop(shared.randrange(len(live)))
                note(address, -held)
        file.write("]\n")


ALL = {"dense": dense, "frames": frames, "one-line": one_line, "unrepeated": unrepeated}
