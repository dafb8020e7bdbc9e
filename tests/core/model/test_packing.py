import pytest

from core.checkpoint import load_checkpoint
from core.evidence import gather_evidence
from core.model.packing import pack
from core.paths import SHIPPED_CHECKPOINT


def test_packing_changes_no_caption_and_no_evidence(cpu, random_features):
    plain, packed = (load_checkpoint(SHIPPED_CHECKPOINT, cpu) for _ in range(2))
    pack(packed.network)
    for seed in range(4):
        one, other = (gather_evidence(checkpoint, random_features(1 + seed, seed)) for checkpoint in (plain, packed))
        assert other.channel_weights == pytest.approx(one.channel_weights, abs=1e-4)
        for word, same in zip(one.words, other.words, strict=True):
            assert same.word == word.word
            assert [same.probability, *same.attention] == pytest.approx([word.probability, *word.attention], abs=1e-3)
