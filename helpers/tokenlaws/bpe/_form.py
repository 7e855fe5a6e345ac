"""A boundary rule with its options: how text is cut, in a ``tokenizers`` pipeline and here."""

from itertools import product
from typing import NamedTuple

from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from tokenlaws.bpe import _bytes, _rules
from tokenlaws.bpe._rules import Cells


class Form(NamedTuple):
    """The arguments of ``bpe.train`` that decide what a merge may join."""

    boundary: str
    byte_level: bool = False
    split_digits: bool = False

    @property
    def standard(self) -> bool:
        """Whether the pieces are those of GPT-2, or with split digits those of Qwen3.5."""
        return self.byte_level and self.boundary == "word"

    def tokenizer(self, model: models.Model) -> Tokenizer:
        """A tokeniser that gives ``model`` the same pieces as :meth:`cut` makes."""
        tokenizer = Tokenizer(model)
        steps: list[pre_tokenizers.PreTokenizer] = []
        if self.boundary == "classic":
            ends = normalizers.Replace(Regex(_rules.WORD_END), " ")
            tokenizer.normalizer = normalizers.Sequence([ends, normalizers.Strip(right=False)])
            steps.append(pre_tokenizers.Split(" ", "merged_with_previous"))
        if self.boundary == "word" and not self.byte_level:
            steps.append(pre_tokenizers.Split(Regex(_rules.WORD), "isolated"))
        if self.split_digits:
            pattern = _bytes.QWEN if self.standard else _rules.DIGIT
            steps.append(pre_tokenizers.Split(Regex(pattern), "isolated"))
        if self.byte_level:
            gpt2 = self.standard and not self.split_digits
            steps.append(pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=gpt2))
        if steps:
            tokenizer.pre_tokenizer = pre_tokenizers.Sequence(steps) if steps[1:] else steps[0]
        return tokenizer

    def cut(self, batch: list[str]) -> Cells:
        """Code points, with ``END`` after each document and ``STOP`` between its pieces."""
        if self.standard:
            return _bytes.cut(batch, self.split_digits)
        cells = _rules.cut(batch, self.boundary)
        return _rules.isolate_digits(cells) if self.split_digits else cells

    def symbols(self, batch: list[str]) -> Cells:
        """The same, in the symbols that are merged: characters, or the names of bytes."""
        cells = self.cut(batch)
        return _bytes.spell(cells)[0] if self.byte_level else cells


def form_of(tokenizer: Tokenizer) -> Form | None:
    """The form whose pieces a tokeniser makes. None if it is not plain BPE of any form."""
    if not isinstance(tokenizer.model, models.BPE) or tokenizer.model.dropout:
        return None
    if tokenizer.padding or tokenizer.truncation:
        return None
    try:
        steps = _steps(tokenizer)
    except Exception:  # a step that is written in Python raises the base class
        return None
    for options in product(_rules.BOUNDARIES, (False, True), (False, True)):
        form = Form(*options)
        if _steps(form.tokenizer(models.BPE())) == steps:
            return form
    return None


def _steps(tokenizer: Tokenizer) -> list[bytes | None]:
    return [
        step and step.__getstate__() for step in (tokenizer.normalizer, tokenizer.pre_tokenizer)
    ]
