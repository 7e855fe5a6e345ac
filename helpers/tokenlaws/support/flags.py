"""Advice that names Python's arguments, reworded for the command line."""

import re

_NAME = (
    "(?P<name>boundary|bpe_characters|by|column|config|encoding|export|format|limit|merges|output"
    "|role|rule|seed|sheet|size|skip_rows|split|unit)"
)
_WITH_VALUE = re.compile(rf"(?<![\w/]){_NAME}=(?:\.\.\.|(?P<value>'[^']*'|\d+))")
_ALONE = re.compile(rf"(?:^|(?<=Unknown )){_NAME}(?= must|,| '| of )")
_PHRASES = {
    "tokenizers=...": "--tokenizer",
    "strip_html=True": "--strip-html",
    "header=False": "--no-header",
    "spectrum=True": "--format spectrum",
    "with corpora.counts": "with --format counts",
    ", or read it with corpora.stream": "",
    "corpus='sotu'": "sotu",
    "Use longer documents, another rule, or a lower min_words": "Try another --rule",
}


def _flag(match: re.Match[str]) -> str:
    value = re.sub(r"^'([\w./-]+)'$", r"\1", match.groupdict().get("value") or "")
    return f"--{match['name'].replace('_', '-')} {value}".rstrip()


def reword(message: str) -> str:
    """``column=...`` becomes ``--column``, and ``unit='file'`` becomes ``--unit file``."""
    for phrase, wording in _PHRASES.items():
        message = message.replace(phrase, wording)
    return _ALONE.sub(_flag, _WITH_VALUE.sub(_flag, message))
