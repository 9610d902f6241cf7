#!/usr/bin/env python3
"""Run the commands in the manual's `console` blocks, and compare their output with what the page shows.

Each page runs in a new folder that holds the samples. With --update, the pages get the present output and
each picture that a page shows from docs/images/ is replaced by the one of that name which it drew.
"""

from __future__ import annotations

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.M | re.S)


def run_block(block: str, folder: Path, environment: dict[str, str]) -> str:
    text = ""
    for command in re.findall(r"^\$ (.*)", block, re.M):
        done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, env=environment, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        text += f"$ {command}\n{done.stdout}" + (f"[exit status {done.returncode}]\n" if done.returncode else "")
    return text


def run_page(page: Path, program: Path, update: bool) -> bool:
    environment = {**os.environ, "PATH": f"{program.parent}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
    before = page.read_text()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for shared in ("traces", "docs"):
            (folder / shared).symlink_to(ROOT / shared)
        after = BLOCK.sub(lambda block: run_block(block[0], folder, environment), before)
        for picture in re.findall(r"images/([\w-]+\.png)", before):
            drawn = next(folder.glob(f"*/{picture}"), folder / picture)
            if not drawn.exists():
                print(f"{page.name}: no command draws {picture}")
                return False
            if update:
                shutil.copyfile(drawn, ROOT / "docs/images" / picture)
    if update:
        page.write_text(after)
    else:
        sys.stdout.writelines(difflib.unified_diff(before.splitlines(True), after.splitlines(True), page.name))
    return update or before == after


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--update", action="store_true")
    args = parser.parse_args()
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    return 0 if all([run_page(page, args.program.resolve(), args.update) for page in pages]) else 1


if __name__ == "__main__":
    sys.exit(main())
