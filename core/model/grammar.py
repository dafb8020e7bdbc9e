"""The few rules that keep a caption a sentence, whatever the model would prefer."""

import re

import torch
import torch.nn.functional as F
from torch import Tensor

from core.model.lexicon import Lexicon
from core.model.vocabulary import END, UNKNOWN, Vocabulary
from core.text import FUNCTION_WORDS

CANNOT_END = FUNCTION_WORDS | {"his", "its", "some", "their", "very", "how", "who", "which", "has", "against"}
CANNOT_OPEN = {"there"}  # it adds nothing, and in MSR-VTT mostly goes on "there is a man is ..."
_ENDING = re.compile(r"(?<=\w{3})(?:e?s|e|ing|ed|'s)$")


class Grammar:
    """Forbids an unknown word, a dangling ending, "a" before a vowel, a pair of words that people do not write or
    that the sentence already has, and a second form of any word but the function words."""

    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        words, device = vocabulary.words, lexicon.rarities.device
        self._cannot_end, self._may_repeat, self._cannot_open = (
            torch.tensor([UNKNOWN, *vocabulary.ids(group)], device=device)
            for group in (CANNOT_END, FUNCTION_WORDS, CANNOT_OPEN | {words[END]})
        )
        [self._a] = vocabulary.ids(["a"])
        self._takes_an = torch.tensor([word[0] in "aeio" for word in words], device=device)
        first_forms: dict[str, int] = {}
        stems = [first_forms.setdefault(_ENDING.sub("", word), index) for index, word in enumerate(words)]
        self._stems = torch.tensor(stems, device=device)

    def allowed(self, sentences: Tensor) -> Tensor:
        """(rows, V): the words that may come next in each of the sentences so far."""
        if sentences.shape[1] == 0:
            openers = self._lexicon.may_follow(sentences.new_full((len(sentences),), END))
            return openers.index_fill_(1, self._cannot_open, False)
        last = sentences[:, -1:]
        allowed = self._lexicon.may_follow(last[:, 0]) & ~((last == self._a) & self._takes_an)
        said = torch.where(torch.isin(sentences, self._may_repeat), UNKNOWN, self._stems[sentences])
        allowed &= torch.ones_like(allowed).scatter_(1, said, False).gather(1, self._stems.expand_as(allowed))
        ending = torch.where(torch.isin(last, self._cannot_end), END, UNKNOWN)
        followed_last = torch.where(sentences[:, :-1] == last, sentences[:, 1:], UNKNOWN)
        return allowed.scatter_(1, F.pad(torch.cat([last, ending, followed_last], 1), (0, 1), value=UNKNOWN), False)
