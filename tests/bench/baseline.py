"""The usual way: load each trace whole, and plot it with matplotlib. Prints the highest total.

Usage: baseline.py PICTURE DPI TRACE...
"""

import json
import sys

import matplotlib

matplotlib.use("Agg")
from matplotlib import pyplot  # noqa: E402

picture, dpi, *paths = sys.argv[1:]
figure, axes = pyplot.subplots(2, sharex=True, figsize=(12, 10))
peak = 0
for path in paths:
    with open(path) as file:
        points = sorted((event["ts"], event["args"]["Device Type"] == 0, event["args"]["Total Allocated"])
                        for event in json.load(file)["traceEvents"] if event.get("name") == "[memory]")
    peak = max(peak, max(point[2] for point in points))
    for on_cpu, axis in enumerate(axes):
        own = [point for point in points if point[1] == on_cpu]
        axis.plot([(point[0] - points[0][0]) / 1000 for point in own], [point[2] for point in own], label=path)
for axis, name in zip(axes, ("GPU", "CPU")):
    axis.set(title=name, xlabel="ms", ylabel="bytes", ylim=(0, None))
    axis.grid()
    axis.legend(loc="best")
figure.tight_layout()
figure.savefig(picture, dpi=int(dpi), bbox_inches="tight")
print(peak)
