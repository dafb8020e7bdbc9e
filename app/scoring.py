"""Keeps each caption's CIDEr in step with its references, and compares runs."""

from dataclasses import dataclass
from functools import lru_cache

from core.errors import UserError
from core.evaluation.comparison import Comparison, compare
from core.evaluation.frequencies import shipped_frequencies
from core.evaluation.metrics import Sentence, cider_d
from store import captions, references, runs
from store.captions import CaptionRecord
from store.runs import Run
from store.search import Filters, Hit, search
from store.workspace import Workspace


@dataclass(frozen=True)
class ComparedRuns:
    runs: tuple[Run, Run]
    texts: tuple[dict[int, str], dict[int, str]]
    references: dict[int, list[str]]
    comparison: Comparison


def refresh_scores(workspace: Workspace) -> None:
    """A change of references clears the score. Frequencies are the shipped ones, so no clip's depends on another's."""

    def score(unscored: list[CaptionRecord]) -> dict[int, float]:
        texts = references.of_videos(workspace, {caption.video_id for caption in unscored})
        truths = {video: list(map(Sentence, clip)) for video, clip in texts.items()}
        return {
            one.id: 100 * cider_d(Sentence(one.text), truths[one.video_id], shipped_frequencies()) for one in unscored
        }

    captions.score_unscored(workspace, score)


def scored_search(workspace: Workspace, filters: Filters, limit: int, offset: int = 0) -> tuple[int, list[Hit]]:
    refresh_scores(workspace)
    return search(workspace, filters, limit, offset)


def compare_runs(workspace: Workspace, first: int, second: int) -> ComparedRuns:
    ours, theirs = runs.texts(workspace, first), runs.texts(workspace, second)
    truths = dict(sorted(references.of_videos(workspace, ours.keys() & theirs.keys()).items()))
    if len(truths) < 2:
        raise UserError(
            f"Comparing needs two clips that have references and are in both runs; these have {len(truths)}."
        )
    pair = runs.get(workspace, first), runs.get(workspace, second)
    return ComparedRuns(
        pair,
        (ours, theirs),
        truths,
        _compared(tuple((clip, ours[clip], theirs[clip], tuple(texts)) for clip, texts in truths.items())),
    )


@lru_cache(maxsize=2)  # people go back and forth between a comparison and its clips
def _compared(clips: tuple[tuple[int, str, str, tuple[str, ...]], ...]) -> Comparison:
    ids, ours, theirs, truths = zip(*clips, strict=True)
    return compare(*(dict(zip(ids, column, strict=True)) for column in (ours, theirs, truths)))
