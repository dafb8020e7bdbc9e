"""SigLIP's weights, fetched from the Hugging Face hub once and read from its cache afterwards."""

from typing import Any

from core.errors import UserError

BACKBONE = "google/siglip-base-patch16-224"
FILES = ("config.json", "model.safetensors", "tokenizer_config.json", "special_tokens_map.json", "spiece.model")


def load_pretrained(class_name: str) -> Any:
    """One of transformers' SigLIP classes. Imported late: captioning with a converted backbone never needs it."""
    import transformers

    folder = _download()
    transformers.logging.set_verbosity_error()  # loading one tower would list all the other's weights as unexpected
    return getattr(transformers, class_name).from_pretrained(folder)


def _download() -> str:
    import huggingface_hub as hub

    if all(isinstance(hub.try_to_load_from_cache(BACKBONE, name), str) for name in FILES):
        return hub.snapshot_download(BACKBONE, allow_patterns=list(FILES), local_files_only=True)
    try:
        return hub.snapshot_download(BACKBONE, allow_patterns=list(FILES))
    except Exception as error:  # the hub, its HTTP client and the disk each raise their own kinds
        raise UserError(
            f"The first start downloads {BACKBONE} (0.8 GB) from huggingface.co, and that failed. "
            f"Check the connection and the free disk space, then start again. ({error})"
        ) from error
