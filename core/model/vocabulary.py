"""The words that a checkpoint can say."""

from collections import Counter
from collections.abc import Iterable, Sequence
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
    def from_captions(cls, videos: Iterable[Iterable[str]], min_videos: int) -> Self:
        """Counts videos rather than uses, so that one clip's twenty captions cannot bring in a name."""
        counts = Counter(word for captions in videos for word in set(split_words(" ".join(captions))))
        kept = [word for word, count in counts.items() if count >= min_videos]
        return cls([*MARKERS, *sorted(kept, key=lambda word: (-counts[word], word))])

    def __len__(self) -> int:
        return len(self.words)

    def ids(self, words: Iterable[str]) -> list[int]:
        return [self._ids.get(word, UNKNOWN) for word in words]

    def encode(self, caption: str) -> list[int]:
        return [*self.ids(split_words(caption)[:MAX_WORDS]), END]

    def decode(self, ids: Iterable[int]) -> str:
        return " ".join(self.words[index] for index in ids if index != END)
