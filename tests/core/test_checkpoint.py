import pytest
import torch
from safetensors.torch import save_file

from core import checkpoint as checkpoints
from core.checkpoint import load_checkpoint, save_checkpoint
from core.errors import UserError
from core.paths import SHIPPED_CHECKPOINT


def test_the_shipped_checkpoint_is_small():
    assert SHIPPED_CHECKPOINT.stat().st_size <= 25_000_000


def test_saving_and_loading_loses_nothing(tmp_path, cpu):
    original = load_checkpoint(SHIPPED_CHECKPOINT, cpu)
    save_checkpoint(original, tmp_path / "copy.safetensors")
    copy = load_checkpoint(tmp_path / "copy.safetensors", cpu)
    torch.testing.assert_close(copy.network.state_dict(), original.network.state_dict(), atol=0, rtol=0)
    assert (copy.vocabulary.words, copy.features, copy.search) == (
        original.vocabulary.words,
        original.features,
        original.search,
    )


@pytest.mark.parametrize(("version", "cause"), [(0, "newer"), (99, "earlier design")])
def test_another_format_is_refused(monkeypatch, cpu, version, cause):
    monkeypatch.setattr(checkpoints, "FORMAT_VERSION", version)
    with pytest.raises(UserError, match=cause):
        load_checkpoint(SHIPPED_CHECKPOINT, cpu)


def test_other_files_are_refused(tmp_path, cpu):
    save_file({"weight": torch.ones(1)}, tmp_path / "foreign")
    (tmp_path / "cut").write_bytes(SHIPPED_CHECKPOINT.read_bytes()[:500_000])
    for name in ("foreign", "cut"):
        with pytest.raises(UserError, match="not an EdgeVidCap checkpoint"):
            load_checkpoint(tmp_path / name, cpu)
