"""From a study's settings to its items. The same seed on the same clips gives the same items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from random import Random
from typing import Literal

from core.errors import UserError
from core.evaluation.frequencies import shipped_frequencies
from core.evaluation.metrics import Sentence, clip_statistics, pooled_scores, rouge_l
from core.text import split_words

Kind = Literal["rubric", "ab"]

HUMAN, DECOY = "Human", "(another clip)"
METRICS = ("bleu1", "bleu4", "rouge_l", "cider")
MAX_ITEMS = 50_000
MAX_RATINGS_PER_ITEM = 100
DECOYS_CONSIDERED = 20


@dataclass(frozen=True)
class Design:
    kind: Kind = "rubric"
    clips: int = 100  # or all, if there are fewer
    ratings_per_item: int = 3
    human: bool = False
    controls: int = 0
    seed: int = 0


@dataclass(frozen=True)
class Shown:
    system: str
    text: str
    caption_id: int | None = None
    scores: tuple[float, ...] | None = None  # METRICS, if the clip has references


@dataclass(frozen=True)
class Clip:
    video_id: int
    name: str
    references: tuple[str, ...]
    captions: tuple[Shown, ...]  # one a system


@dataclass(frozen=True)
class Item:
    video_id: int
    captions: tuple[Shown, ...]  # one, or A and B
    control: bool = False


def plan(design: Design, clips: Sequence[Clip]) -> tuple[list[Clip], list[Item]]:
    """The sampled clips, with the references that reviewers see, and their items."""
    rng = Random(design.seed)
    eligible = [
        clip for clip in clips if not design.human or len({tuple(split_words(text)) for text in clip.references}) > 1
    ]
    if not eligible:
        need = " and has two different references, one to rate and one to show" if design.human else ""
        raise UserError(f"No clip is captioned in all of these runs{need}.")
    size, systems = min(design.clips, len(eligible)), len(eligible[0].captions) + design.human
    groups = list(combinations(range(systems), 2 if design.kind == "ab" else 1))
    _check(design, size, len(groups))
    sample = rng.sample(sorted(eligible, key=lambda clip: clip.name), size)
    sample = [_scored(_with_human(clip, rng) if design.human else clip) for clip in sample]
    items = [
        Item(clip.video_id, _in_turn(tuple(clip.captions[system] for system in group), place + turn))
        for place, clip in enumerate(sample)
        for turn, group in enumerate(groups)
    ]
    return sample, items + [_control(design.kind, sample, place, rng) for place in range(design.controls)]


def plain(text: str) -> str:
    """As reviewers see it: capitals and a full stop would give a system, or a person, away."""
    return " ".join(text.lower().split()).rstrip(" .!")


def _check(design: Design, clips: int, items_a_clip: int) -> None:
    if not items_a_clip:
        raise UserError("A against B needs two systems. Choose another run, or the human reference.")
    if clips < 1 or not 1 <= design.ratings_per_item <= MAX_RATINGS_PER_ITEM:
        raise UserError(f"A study needs at least one clip, and 1 to {MAX_RATINGS_PER_ITEM} ratings for each item.")
    if not 0 <= design.controls <= (clips if clips > 1 else 0):
        raise UserError(f"Controls need two clips, and there can be one a clip; this study has {clips}.")
    if clips * items_a_clip > MAX_ITEMS:
        raise UserError(f"That makes {clips * items_a_clip:,} items; the limit is {MAX_ITEMS:,}.")


def _with_human(clip: Clip, rng: Random) -> Clip:
    held_out = rng.choice(clip.references)
    others = tuple(text for text in clip.references if split_words(text) != split_words(held_out))
    return replace(clip, references=others, captions=(*clip.captions, Shown(HUMAN, held_out)))


def _scored(clip: Clip) -> Clip:
    if not clip.references:
        return clip
    said, truths = [Sentence(one.text) for one in clip.captions], list(map(Sentence, clip.references))
    scores = map(pooled_scores, clip_statistics(said, [truths] * len(said), shipped_frequencies()))
    rows = [tuple(round(getattr(one, metric), 4) for metric in METRICS) for one in scores]
    return replace(clip, captions=tuple(replace(one, scores=row) for one, row in zip(clip.captions, rows, strict=True)))


def _in_turn(captions: tuple[Shown, ...], turn: int) -> tuple[Shown, ...]:
    return captions[::-1] if turn % 2 else captions


def _control(kind: Kind, sample: list[Clip], place: int, rng: Random) -> Item:
    """The decoy is the least like this clip of several, since a vague caption is true of many."""
    clip, others = sample[place], sample[:place] + sample[place + 1 :]
    about = [Sentence(text) for text in (*clip.references, *(one.text for one in clip.captions))]
    texts = [one.text for other in rng.sample(others, min(len(others), DECOYS_CONSIDERED)) for one in other.captions]
    decoy = Shown(DECOY, min(filter(None, texts), key=lambda text: rouge_l(Sentence(text), about), default=""))
    if kind == "rubric":
        return Item(clip.video_id, (decoy,), True)
    best = max(clip.captions, key=lambda one: one.scores[-1] if one.scores else 0)
    return Item(clip.video_id, _in_turn((Shown(best.system, best.text), decoy), place), True)
