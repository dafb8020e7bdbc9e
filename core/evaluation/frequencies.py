"""The shipped document frequencies, which give a single clip a meaningful CIDEr.

Rebuild them with `python -m core.evaluation.frequencies TRAINING_CAPTIONS`.
"""

import argparse
import gzip
import json
from functools import cache
from pathlib import Path

from core.datasets.captions import read_captions
from core.evaluation.metrics import DocumentFrequencies, Sentence
from core.paths import ASSETS

CORPUS = "MSR-VTT's training captions"
FILE = ASSETS / "document-frequencies.json.gz"


@cache
def shipped_frequencies() -> DocumentFrequencies:
    return DocumentFrequencies(**json.loads(gzip.decompress(FILE.read_bytes())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("captions", type=Path)
    clips = read_captions(parser.parse_args().captions).values()
    frequencies = DocumentFrequencies.of([Sentence(caption) for caption in captions] for captions in clips)
    FILE.write_bytes(gzip.compress(json.dumps(vars(frequencies), sort_keys=True).encode(), mtime=0))


if __name__ == "__main__":
    main()
