"""Scores a file of predictions against a file of references."""

import logging
from pathlib import Path

from core.datasets.captions import read_captions
from core.datasets.ids import regroup
from core.datasets.predictions import one_caption_each
from core.errors import UserError
from core.evaluation.frequencies import CORPUS, shipped_frequencies
from core.evaluation.meteor import meteor, meteor_is_available
from core.evaluation.metrics import score_captions

log = logging.getLogger(__name__)


def score_files(predictions_file: Path, references_file: Path, with_meteor: bool) -> tuple[int, dict[str, float]]:
    """How many clips both files have, and the scores on those."""
    predictions = read_captions(predictions_file)
    references = {clip: texts for clip, texts in read_captions(references_file).items() if texts}
    predicted, unmatched = regroup(predictions, references)
    if not predicted:
        raise UserError(f"No id in {predictions_file} (such as {min(predictions)!r}) is in {references_file}.")
    captions = list(one_caption_each(predicted, predictions_file).values())
    for left_out, cause in (
        (unmatched, "no references"),
        (references.keys() - predicted.keys(), "no prediction"),
    ):
        if left_out:
            log.warning("Not scored, having %s: %d of the clips, such as %r.", cause, len(left_out), min(left_out))

    truths = [references[clip] for clip in predicted]
    frequencies = None
    if len(captions) == 1:
        log.info("With one clip, CIDEr weighs words by %s.", CORPUS)
        frequencies = shipped_frequencies()
    scores = vars(score_captions(captions, truths, frequencies))
    if with_meteor and meteor_is_available():
        scores = {**scores, "meteor": meteor(captions, truths)}
    return len(captions), scores
