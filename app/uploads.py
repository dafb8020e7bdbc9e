"""Lets background work give way to people who are waiting for a caption."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition
from time import monotonic

PRIORITY_SECONDS = 5  # an upload that takes longer is background work itself


class Uploads:
    def __init__(self) -> None:
        self._begun: list[float] = []
        self._changed = Condition()

    @contextmanager
    def in_progress(self) -> Iterator[None]:
        with self._changed:
            self._begun.append(begun := monotonic())
        try:
            yield
        finally:
            with self._changed:
                self._begun.remove(begun)
                self._changed.notify_all()

    def give_way(self) -> None:
        with self._changed:
            while self._begun and (left := max(self._begun) + PRIORITY_SECONDS - monotonic()) > 0:
                self._changed.wait(left)
