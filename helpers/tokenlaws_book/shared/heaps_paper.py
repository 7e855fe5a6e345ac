"""What chapters 6 and 7 share: the Heaps paper's Table 1, its cleaning, and equal sizes."""

from collections.abc import Iterable

import pandas as pd

from tokenlaws import words
from tokenlaws.models.generation import Emulation
from tokenlaws.support.errors import InputError

RULE = "delete_punctuation"
# Table 1 of Lai, Randhawa and Sheridan (2023). It swaps the headings of tokens and types, and
# heads the column of R² "r".
PUBLISHED = pd.DataFrame(
    [
        ("PubMed abstracts", 0.6381, 7.7972, 0.0038, 0.9997, 71_600_633, 810_829, 420_951, 173),
        ("GPT-Neo 125M", 0.7924, 1.1672, 0.0013, 0.9989, 64_109_196, 1_834_958, 1_482_751, 154),
        ("GPT-Neo 1.3B", 0.7320, 2.3558, 0.0030, 0.9984, 66_565_724, 1_292_574, 968_553, 160),
        ("GPT-Neo 2.7B", 0.7232, 2.6461, 0.0031, 0.9986, 64_618_857, 1_213_606, 904_344, 156),
    ],
    columns="text beta alpha alpha_bound r_squared tokens types singletons mean_length".split(),  # noqa: SIM905
)


def long_enough(docs: Iterable[str], rule: str = RULE) -> list[str]:
    """The documents of more than five words, which are those that the paper keeps."""
    return [doc for doc in docs if len(words.split(doc, rule)) > 5]


def at_equal_size(estimates: pd.DataFrame, by: str) -> pd.DataFrame:
    """Each text's row of ``heaps.estimate``, at the largest size that all the texts reach."""
    texts_at_size = estimates.groupby("tokens")[by].nunique()
    shared = texts_at_size.index[texts_at_size == estimates[by].nunique()]
    if shared.empty:
        raise InputError("The texts are too small to compare. Raise limit or max_tokens.")
    return estimates[estimates.tokens == shared.max()].set_index(by)


def cost(written: Emulation) -> dict[str, object]:
    """What a generated text took, and exactly which model wrote it."""
    return {
        "cpu_seconds": written.cpu_seconds,
        "new_tokens": written.table(text=False).new_tokens.sum(),
        "revision": written.settings["revision"],
        "precision": written.settings["precision"],
    }
