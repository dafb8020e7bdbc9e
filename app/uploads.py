"""Lets background work give way to people who are waiting for a caption."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Condition


class Uploads:
    def __init__(self) -> None:
        self._count, self._changed = 0, Condition()

    @contextmanager
    def in_progress(self) -> Iterator[None]:
        self._add(1)
        try:
            yield
        finally:
            self._add(-1)

    def wait_until_none(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._count)

    def _add(self, change: int) -> None:
        with self._changed:
            self._count += change
            self._changed.notify_all()
