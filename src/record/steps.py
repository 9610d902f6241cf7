"""Counts a program's steps, and says when there are enough. A step's start and end are numbers of marks."""

from __future__ import annotations

from typing import Hashable

DEFAULT_OPTIMIZER_STEPS, DEFAULT_CALLS = 3, 32

# An optimizer counts as idle once another has stepped so often without it.
PATIENCE = 16


class OptimizerSteps:
    """A step lasts until each optimizer has stepped, so it is a whole iteration of a GAN too."""

    def __init__(self, wanted: int | None) -> None:
        self.wanted = wanted or DEFAULT_OPTIMIZER_STEPS
        self.ends: list[int] = []
        self.pending: dict[int, list[int]] = {}  # by the optimizer's id: its marks since the last end
        self.idle: set[int] = set()
        self.latest: tuple[int, Hashable] | None = None  # the optimizer, and the work before it

    def add(self, optimizer: int, mark: int, work_so_far: Hashable, expected: set[int]) -> None:
        # An optimizer's step may call that of its base class.
        if self.latest == (optimizer, work_so_far):
            self.pending.get(optimizer, self.ends)[-1] = mark
            return
        self.latest = optimizer, work_so_far
        self.idle.discard(optimizer)
        self.pending.setdefault(optimizer, []).append(mark)
        if expected - self.idle <= self.pending.keys():
            self.ends.append(mark)
            self.pending = {}
        elif len(self.pending[optimizer]) == PATIENCE:
            self.stop_waiting(expected)

    def stop_waiting(self, expected: set[int]) -> None:
        """Takes the optimizers that have not stepped for idle, and ends the steps by the last of the others."""
        if self.pending:
            self.idle |= expected - self.pending.keys()
            slowest = min(self.pending.values(), key=lambda marks: (len(marks), -marks[-1]))
            self.ends += slowest
            self.pending = {}

    def are_enough(self) -> bool:
        return len(self.ends) >= self.wanted


class CallSteps:
    """Without an optimizer, a step lasts until a model is called again. It may call several, such as an encoder and a
    decoder."""

    def __init__(self, wanted: int | None) -> None:
        self.wanted = wanted or DEFAULT_CALLS
        self.ends: list[int] = []
        self.in_latest: list[Hashable] = []  # the models that the latest step has called
        self.last_before: Hashable = None  # the last one of the step before

    def starts_step(self, model: Hashable) -> bool:
        return not self.ends or model in self.in_latest

    def end_call(self, model: Hashable, mark: int) -> None:
        if self.starts_step(model):
            self.last_before = self.in_latest[-1] if self.in_latest else None
            self.in_latest = []
        else:
            self.ends.pop()
        self.in_latest.append(model)
        self.ends.append(mark)

    def are_enough(self) -> bool:
        return len(self.ends) >= self.wanted

    def may_go_on(self, was_whole_model: bool) -> bool:
        """Whether the latest step will probably have another call."""
        return not was_whole_model if self.last_before is None else self.in_latest[-1] != self.last_before
