"""Pretrained weights, fetched from the Hugging Face hub once and read from its cache afterwards."""

from collections.abc import Sequence
from typing import Any

from core.errors import UserError

SIGLIP = "google/siglip-base-patch16-224"
MODEL_FILES = ("config.json", "model.safetensors")
SIGLIP_FILES = (*MODEL_FILES, "tokenizer_config.json", "special_tokens_map.json", "spiece.model")


def load_siglip(class_name: str) -> Any:
    return load_pretrained(class_name, SIGLIP, SIGLIP_FILES)


def load_pretrained(class_name: str, model: str, files: Sequence[str] = MODEL_FILES, **options: Any) -> Any:
    """One of transformers' classes. Imported late: captioning with a converted backbone never needs it."""
    import transformers

    folder = download(model, files)
    transformers.logging.set_verbosity_error()  # loading one tower would list all the other's weights as unexpected
    return getattr(transformers, class_name).from_pretrained(folder, **options)


def download(model: str, files: Sequence[str]) -> str:
    import huggingface_hub as hub

    try:
        cached = all(isinstance(hub.try_to_load_from_cache(model, name), str) for name in files)
        return hub.snapshot_download(model, allow_patterns=list(files), local_files_only=cached)
    except Exception as error:  # the hub, its HTTP client and the disk each raise their own kinds
        raise UserError(
            f"The first use downloads {model} from huggingface.co, and that failed. "
            f"Check the connection and the free disk space, then start again. ({error})"
        ) from error
