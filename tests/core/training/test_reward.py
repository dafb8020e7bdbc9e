import torch
from torch.nn.utils.rnn import pad_sequence

from core.model.vocabulary import Vocabulary
from core.training.corpus import Example
from core.training.reward import Reward


def test_a_whole_specific_sentence_beats_a_dangling_a_dull_and_a_wrong_one():
    topics = ["a guitar", "a car", "a phone", "a horse"]
    examples = [Example(topic, [f"a man is talking about {topic}", "a man is talking"]) for topic in topics]
    vocabulary = Vocabulary.from_captions((example.captions for example in examples), 1)
    said = [
        "a man is talking about a guitar",
        "a man is talking about a",
        "a man is talking",
        "a man is talking about a car",
    ]
    sentences = pad_sequence([torch.tensor(vocabulary.encode(caption)) for caption in said], batch_first=True)
    specific, dangling, dull, wrong = Reward(examples, vocabulary)(0, sentences)
    assert specific > max(dangling, dull)
    assert dull > wrong
