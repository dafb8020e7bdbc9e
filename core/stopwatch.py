"""Times the stages of one caption."""

from time import perf_counter


class Stopwatch:
    def __init__(self) -> None:
        self.stages: dict[str, float] = {}
        self._mark = perf_counter()

    def lap(self, stage: str) -> None:
        now = perf_counter()
        self.stages[stage], self._mark = self.stages.get(stage, 0) + now - self._mark, now
