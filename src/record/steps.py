"""Counts a program's steps, and says when there are enough."""

from __future__ import annotations

DEFAULT_OPTIMIZER_STEPS, DEFAULT_CALLS = 3, 32


class Steps:
    """A step ends with an optimizer's, or without any optimizer with a call of the model. Ends are numbers of marks."""

    def __init__(self, wanted: int | None) -> None:
        self.wanted = wanted
        self.start: int | None = None
        self.call_ends: list[int] = []
        self.optimizer_ends: list[int] = []
        self.work_before: tuple[int, int] | None = None
        self.optimizers_now = self.optimizers_before = 0  # how many worked in the latest step, and in the one before

    def add_optimizer(self, mark: int, autograd_nodes: int) -> None:
        """Optimizers share a step if no model ran and autograd recorded nothing between them."""
        work = autograd_nodes, len(self.call_ends)
        if work == self.work_before:
            self.optimizer_ends.pop()
        else:
            self.optimizers_before, self.optimizers_now = self.optimizers_now, 0
        self.work_before = work
        self.optimizers_now += 1
        self.optimizer_ends.append(mark)

    def are_enough(self, optimizers: int) -> bool:
        if optimizers or self.optimizer_ends:
            return len(self.optimizer_ends) >= (self.wanted or DEFAULT_OPTIMIZER_STEPS)
        return len(self.call_ends) >= (self.wanted or DEFAULT_CALLS)

    def awaits_optimizer(self, optimizers: int) -> bool:
        """Whether the latest step will probably have another."""
        return self.optimizers_now < (self.optimizers_before or optimizers)

    def marks(self, may_be_training: bool) -> list[int]:
        """The start of the first step, and the end of each."""
        ends = self.optimizer_ends if self.optimizer_ends or may_be_training else self.call_ends
        return [] if self.start is None else [self.start, *ends]
