"""Divides a long video, as it is decoded, into still stretches and stretches in which something happens."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from core.keyframes import find_cuts
from core.trace import Segment
from core.video.activity import Activity, Change
from core.video.survey import Candidate, Survey, Surveyor

MIN_SECONDS, MAX_SECONDS = 3, 30  # a video no longer than the second has no timeline
MIN_STILL_SECONDS = 1
PAUSE_SECONDS = 3  # a shorter lull does not end an event
LOOKAHEAD_SECONDS = MAX_SECONDS + MIN_SECONDS + PAUSE_SECONDS + 1
NEIGHBOURS, LASTING = 3, 3  # a slight change counts if, within so many looks each way, there are so many in all


@dataclass(frozen=True)
class Stretch:
    start: float
    end: float
    survey: Survey | None  # None where nothing happens


class Segmenter:
    """Iterating decodes the video. It yields each stretch once that is certain, and None while it reads on."""

    def __init__(self, surveyor: Surveyor, threshold: float) -> None:
        self._surveyor, self._threshold = surveyor, threshold
        self._start = 0.0  # of the next stretch
        self._after_still = False
        self._looks: list[Candidate] = []  # from then on
        self._changes: list[Change] = []  # of the first of those, each since the look before

    def __iter__(self) -> Iterator[Stretch | None]:
        reader, activity, unseen = self._surveyor.reader, Activity(), []
        for candidate in self._surveyor:
            self._looks.append(candidate)
            unseen.append(candidate)
            while unseen and candidate.time > MAX_SECONDS:  # a short clip is spared the work
                self._changes += activity.look(unseen[0].time, unseen.pop(0).picture)
            while (
                self._changes and (known := self._looks[len(self._changes) - 1].time) > self._start + LOOKAHEAD_SECONDS
            ):
                yield self._take(known, ended=False)
            yield None
        if round(reader.duration, 2) > MAX_SECONDS:
            self._changes += [change for look in unseen for change in activity.look(look.time, look.picture)]
            self._changes += activity.remaining()
            while self._start < reader.duration:
                yield self._take(reader.duration, ended=True)

    def _take(self, known: float, ended: bool) -> Stretch:
        """The next stretch, given the changes up to the time `known`."""
        start, times = self._start, np.array([look.time for look in self._looks[: len(self._changes)]])
        busy = _busy(np.array(self._changes, int))
        # A change seen at one look began after the look before, unless the camera paused between the two.
        earlier = np.concatenate([[start], times])[:-1]
        began = np.where(times - earlier < PAUSE_SECONDS, earlier, times)[busy]
        if not len(began) or began[0] > start + (0 if self._after_still else MIN_STILL_SECONDS):
            end, survey = self._still_end(began, times, known, ended), None
        else:
            end = self._split(_event_end(start, began, times[busy], times, known), known)
            survey = self._surveyor.stretch(start, end, self._looks)
        used = bisect_left(self._looks, end, key=lambda look: look.time)
        del self._looks[:used], self._changes[:used]
        self._start, self._after_still = end, survey is None
        return Stretch(start, end, survey)

    def _still_end(self, began: NDArray[np.float64], times: NDArray[np.float64], known: float, ended: bool) -> float:
        if not len(began):  # the last few looks may yet prove to open an event
            return known if ended else float(times[max(len(times) - NEIGHBOURS - 1, int(times[0] == self._start))])
        first_busy = times[times > began[0]][:1].max(initial=began[0])
        return next((cut for cut in self._cuts(known) if began[0] <= cut <= first_busy), float(began[0]))

    def _split(self, event_end: float, known: float) -> float:
        """At the first cut that leaves enough on both sides; if too long without one, where the curve is highest."""
        earliest, latest = self._start + MIN_SECONDS, min(self._start + MAX_SECONDS, event_end - MIN_SECONDS)
        if cuts := [cut for cut in self._cuts(known) if earliest <= cut <= latest]:
            return cuts[0]
        late_half = self._surveyor.stretch(self._start + MAX_SECONDS / 2, latest, ())
        if event_end <= self._start + MAX_SECONDS or not len(late_half.times):
            return event_end
        return float(late_half.times[late_half.differences.argmax()])

    def _cuts(self, known: float) -> tuple[float, ...]:
        curve = self._surveyor.stretch(self._start, known, ())
        return find_cuts(curve.times, curve.differences, self._threshold)


def merged(segments: tuple[Segment, ...], new: Segment) -> tuple[Segment, ...]:
    """With the new one at the end, or as part of the last if they say the same."""
    if segments and (segments[-1].caption, segments[-1].still) == (new.caption, new.still):
        return (*segments[:-1], replace(segments[-1], end=new.end))
    return (*segments, new)


def _busy(changes: NDArray[np.int64]) -> NDArray[np.bool_]:
    totals = np.pad(changes > Change.NONE, (NEIGHBOURS + 1, NEIGHBOURS)).cumsum()
    nearby = totals[2 * NEIGHBOURS + 1 :] - totals[: len(changes)]
    return (changes == Change.SUDDEN) | ((changes == Change.SLIGHT) & (nearby >= LASTING))


def _event_end(
    start: float, began: NDArray[np.float64], seen: NDArray[np.float64], times: NDArray[np.float64], known: float
) -> float:
    """The first look after its last change. Each of those changes `began` at one time and was `seen` at another."""
    pauses = np.flatnonzero(began[1:] - seen[:-1] > PAUSE_SECONDS)
    last_seen = seen[pauses[0] if len(pauses) else -1]
    end = times[(times > last_seen) & (times >= start + MIN_SECONDS)].min(initial=known)
    return known if known - end < MIN_STILL_SECONDS else float(end)
