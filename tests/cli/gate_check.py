"""What the parts of gate_property.py share."""

import subprocess
from dataclasses import dataclass

PASSED, EXCEEDED, REFUSED, INCOMPLETE = 0, 1, 2, 3
NOT_PASSED = (EXCEEDED, REFUSED, INCOMPLETE)


@dataclass
class Check:
    name: str
    arguments: list
    statuses: tuple  # any of which is right
    names: tuple = ()  # patterns that a message on an exceeded limit must match


def run(*words):
    return subprocess.run(list(map(str, words)), stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                          errors="replace")


def save_summary(program, path, *arguments):
    path.write_text(run(program, "summary", *arguments, "--format", "json").stdout, "utf-8")
    return path


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    folder.mkdir(parents=True, exist_ok=True)
    return folder
