"""Starts the recorder when the program imports torch.

`tracepeak record` puts this file's folder first on PYTHONPATH, so every Python that the command starts runs it, however
old. The recorder's own files lie beside it, as the package `tracepeak_record`.
"""

import contextlib
import importlib
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Callable, Optional

HERE = os.path.dirname(os.path.abspath(__file__))
PACKAGE = "tracepeak_record"
OLDEST_PYTORCH = (2, 4)


class AfterImport:
    """A finder that lets the others find one module, and calls `action` once that has been imported."""

    def __init__(self, name: str, action: Callable[[ModuleType], None]) -> None:
        self.name, self.action = name, action
        self.is_searching = False
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Optional[ModuleSpec]:
        if name != self.name or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.is_searching = False
        if spec is None or spec.loader is None:
            return None
        loader = spec.loader  # type: Any
        execute = loader.exec_module

        def execute_and_act(module: ModuleType) -> None:
            execute(module)
            if module.__name__ == name and self in sys.meta_path:
                # Another thread may be going through the list, so it is replaced and not changed.
                sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
                self.action(module)

        loader.exec_module = execute_and_act
        return spec


def tell_launcher(sign: str) -> None:
    """The launcher and its folder are gone if this process has outlived the command."""
    with contextlib.suppress(OSError):
        open(os.path.join(HERE, sign), "w").close()


def start_recorder(torch: ModuleType) -> None:
    try:
        tell_launcher("imported")
        if tuple(int(part) for part in torch.__version__.split(".")[:2]) < OLDEST_PYTORCH:
            problem = "PyTorch %s is too old to record; use %d.%d or later, or torch.profiler" % (
                torch.__version__, *OLDEST_PYTORCH)
        elif not torch.autograd.kineto_available():
            problem = "this build of PyTorch lacks the profiler Kineto; use another, such as PyTorch's own"
        else:
            recorder = importlib.import_module(PACKAGE + ".recorder").Recorder()
            if "torch._dynamo.eval_frame" in sys.modules:
                recorder.hide_from_compiler(sys.modules["torch._dynamo.eval_frame"])
            else:
                AfterImport("torch._dynamo.eval_frame", recorder.hide_from_compiler)
            return
    except Exception as error:
        problem = "the recorder could not start, and the program goes on without it: %r" % error
    print("tracepeak: error: " + problem, file=sys.stderr)
    tell_launcher("told")


def run_the_users_own() -> None:
    this = sys.modules.pop("sitecustomize")
    if importlib.util.find_spec("sitecustomize"):
        importlib.import_module("sitecustomize")
    else:
        sys.modules["sitecustomize"] = this


sys.path[:] = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
# Under two launchers, the inner one records.
if PACKAGE not in sys.modules:
    sys.modules[PACKAGE] = ModuleType(PACKAGE)
    sys.modules[PACKAGE].__path__ = [HERE]
    AfterImport("torch", start_recorder)
run_the_users_own()
