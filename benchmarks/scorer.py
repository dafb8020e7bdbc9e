"""Our BLEU, ROUGE-L and CIDEr beside pycocoevalcap's: `python -m benchmarks.scorer PREDICTIONS REFERENCES`.

Both start from the sentences in memory, so tokenising counts and reading the files does not.
"""

import argparse
from pathlib import Path
from time import perf_counter

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from benchmarks.common import print_header, print_row
from core.datasets.captions import read_captions
from core.datasets.ids import match_ids
from core.evaluation.metrics import score_captions


def ours(captions: list[str], references: list[list[str]]) -> list[float]:
    scores = score_captions(captions, references)
    return [scores.bleu4, scores.rouge_l, scores.cider]


def pycocoevalcap(captions: list[str], references: list[list[str]]) -> list[float]:
    truths, said = (
        PTBTokenizer().tokenize({clip: [{"caption": text} for text in texts] for clip, texts in enumerate(side)})
        for side in (references, [[caption] for caption in captions])
    )
    bleus, _ = Bleu(4).compute_score(truths, said, verbose=0)
    return [
        100 * score for score in (bleus[3], *(metric().compute_score(truths, said)[0] for metric in (Rouge, Cider)))
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("predictions", type=Path)
    parser.add_argument("references", type=Path)
    predictions, references = map(read_captions, vars(parser.parse_args()).values())
    matches = match_ids(predictions, references)
    print_header("Scorer", "BLEU-4", "ROUGE-L", "CIDEr", "Seconds")
    for scorer in (ours, pycocoevalcap):
        start = perf_counter()
        scores = scorer([predictions[name][0] for name in matches], [references[clip] for clip in matches.values()])
        print_row([scorer.__name__, *(f"{value:.2f}" for value in (*scores, perf_counter() - start))])


if __name__ == "__main__":
    main()
