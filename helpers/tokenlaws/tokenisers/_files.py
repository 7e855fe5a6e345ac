"""Tokenisers on disk and on the Hub."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import tokenizers

from tokenlaws.bpe import END_OF_TEXT
from tokenlaws.support import cache
from tokenlaws.support.errors import InputError
from tokenlaws.support.flags import verbatim

_SETTINGS = {
    "tokenizer_class": "PreTrainedTokenizerFast",
    "eos_token": END_OF_TEXT,
    "pad_token": END_OF_TEXT,
    "clean_up_tokenization_spaces": False,
    "model_input_names": ["input_ids", "attention_mask"],
}


def load(name: str | Path) -> Any:
    """Open a tokeniser. ``transformers`` is imported only where there is no ``tokenizer.json``.

    Args:
        name: A ``tokenizer.json``, or any folder or Hub id that ``AutoTokenizer`` opens without
            remote code.

    Returns:
        A ``tokenizers.Tokenizer`` with padding and truncation off, so that it sees whole documents.
        The few that exist only in Python, such as ByT5's, come as ``transformers`` has them.
    """
    try:
        tokenizer = _stored(str(name)) or _converted(str(name))
    except Exception as error:  # tokenizers raises the base class
        raise InputError(
            f"Could not open the tokeniser {str(name)!r} ({' '.join(str(error).split())[:200]}). "
            "Give a Hub id, a tokenizer.json, or a folder that AutoTokenizer opens without remote "
            "code."
        ) from None
    if isinstance(tokenizer, tokenizers.Tokenizer):
        tokenizer.no_padding()
        tokenizer.no_truncation()
    return tokenizer


def _stored(name: str) -> tokenizers.Tokenizer | None:
    from huggingface_hub import errors, hf_hub_download

    path = Path(name).expanduser()
    if path.is_dir():
        path /= "tokenizer.json"
        return tokenizers.Tokenizer.from_file(str(path)) if path.exists() else None
    if path.is_file() or path.suffix == ".json":
        return tokenizers.Tokenizer.from_file(str(path))
    with suppress(errors.EntryNotFoundError):
        return tokenizers.Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
    return None


def _converted(name: str) -> Any:
    from transformers import AutoTokenizer

    source = Path(name).expanduser() if name.startswith("~") else name
    opened = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    if len(opened) <= len(opened.all_special_ids) + 1:  # what it makes of a bare config.json
        raise InputError("it has no vocabulary")
    return getattr(opened, "backend_tokenizer", opened)


def check_folder(folder: str | Path) -> Path:
    """Refuse a place where :func:`save` would replace something, before the work of training.

    Args:
        folder: It must be new or empty.

    Returns:
        Its path, with ``~`` expanded.
    """
    path = Path(folder).expanduser()
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{verbatim(folder)} exists, and is not an empty folder. Name a new one.")
    return path


def save(tokenizer: tokenizers.Tokenizer, folder: str | Path) -> None:
    """Write a tokeniser for ``AutoTokenizer.from_pretrained``.

    Args:
        tokenizer: One made by ``Run.to_tokenizer(size=...)``.
        folder: A new or empty folder. It gets ``tokenizer.json`` and ``tokenizer_config.json``.

    Example:
        >>> import tempfile
        >>> from tokenlaws import bpe, tokenisers
        >>> run = bpe.train(["the cat sat on the mat"], merges=3, boundary="word")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     tokenisers.save(run.to_tokenizer(size=260), folder)
        ...     tokenisers.load(folder).encode("the hat").tokens
        ['the', ' ', 'h', 'at']
    """
    if tokenizer.token_to_id(END_OF_TEXT) is None:
        raise InputError(f"This tokeniser has no {END_OF_TEXT}. Make it with a size, not a depth.")
    path = check_folder(folder)
    files = {
        "tokenizer.json": tokenizer.to_str(),
        "tokenizer_config.json": json.dumps(_SETTINGS, indent=2),
    }
    for name, text in files.items():
        with cache.atomic(path / name) as draft:
            draft.write_text(text + "\n", encoding="utf-8")
