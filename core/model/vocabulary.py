"""The words that a checkpoint can say."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Self

from core.text import split_words

END, UNKNOWN = 0, 1
MARKERS = ("<end>", "<unk>")
MAX_WORDS = 20  # the paper's section 5.2


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = tuple(words)
        self._ids = {word: index for index, word in enumerate(self.words)}

    @classmethod
    def from_captions(cls, videos: Iterable[Iterable[str]], min_videos: int = 1, min_uses: int = 1) -> Self:
        """Counting videos as well as uses keeps one clip's twenty captions from bringing in a name."""
        said = [split_words(" ".join(captions)) for captions in videos]
        counts, uses = Counter(chain.from_iterable(map(set, said))), Counter(chain.from_iterable(said))
        kept = [word for word, count in counts.items() if count >= min_videos and uses[word] >= min_uses]
        return cls([*MARKERS, *sorted(kept, key=lambda word: (-counts[word], word))])

    def __len__(self) -> int:
        return len(self.words)

    def ids(self, words: Iterable[str]) -> list[int]:
        return [self._ids.get(word, UNKNOWN) for word in words]

    def encode(self, caption: str) -> list[int]:
        return [*self.ids(split_words(caption)[:MAX_WORDS]), END]

    def decode(self, ids: Iterable[int]) -> str:
        return " ".join(self.words[index] for index in ids if index != END)
