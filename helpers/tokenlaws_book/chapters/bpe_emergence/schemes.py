"""Is it BPE, or language? Two other subword schemes, and two texts with no language in them."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd
from tokenizers import Tokenizer, models, trainers

from tokenlaws import controls, zipf
from tokenlaws.support.errors import check_choice, check_integer
from tokenlaws_book.shared import reading, subsets

SCHEMES = ("WordPiece", "Unigram")
_LONGEST = 100  # WordPiece gives up on a longer word, so both schemes read it in parts


def counts(docs: Sequence[str], scheme: str, depth: int) -> pd.Series:
    """Token counts under a scheme trained on the text, with ``depth`` tokens past its alphabet.

    ``tokenizers`` learns WordPiece's vocabulary by BPE, and then cuts by the longest match. Unigram
    prunes a large vocabulary by likelihood, and may stop short of ``depth`` on a small text.
    """
    check_choice("scheme", scheme, SCHEMES)
    check_integer("depth", depth, 1)
    start = "▁" if scheme == "Unigram" else ""  # marks a word's edge, as ## does in WordPiece
    whole = (start + word for doc in docs for word in doc.split())
    pieces = [word[i : i + _LONGEST] for word in whole for i in range(0, len(word), _LONGEST)]
    times = Counter(pieces)
    alphabet = set("".join(times))
    trainer: trainers.Trainer
    if scheme == "Unigram":
        tokenizer = Tokenizer(models.Unigram())
        trainer = trainers.UnigramTrainer(vocab_size=len(alphabet) + depth, show_progress=False)
    else:
        # Left to itself the trainer numbers these in a random order, which then breaks its ties.
        inner = sorted({f"##{character}" for piece in times for character in piece[1:]})
        tokenizer, size = Tokenizer(models.WordPiece()), len(alphabet) + len(inner) + depth
        trainer = trainers.WordPieceTrainer(
            vocab_size=size, special_tokens=inner, show_progress=False
        )
    tokenizer.train_from_iterator(pieces, trainer)
    found: Counter[str] = Counter()
    model = tokenizer.model
    for piece, number in times.items():
        for token in model.tokenize(piece):
            found[token.value] += number
    return pd.Series(dict(found.most_common()), name="count")


def measure(docs: Sequence[str], scheme: str, depths: Sequence[int]) -> pd.DataFrame:
    """The ``types`` in use, ``exponent`` and ``r_squared`` at each ``depth``, trained afresh."""
    fits = {depth: zipf.fit_ols(counts(docs, scheme, depth)) for depth in depths}
    rows = [(depth, fit.last, fit.exponent, fit.r_squared) for depth, fit in fits.items()]
    return pd.DataFrame(rows, columns=["depth", "types", "exponent", "r_squared"])


def null_texts(docs: Sequence[str], seed: int) -> dict[str, list[str]]:
    """Two texts as long as ``docs``, with no language in them."""
    return {
        "shuffled characters": controls.shuffle_characters(docs, seed),
        "random typing": controls.random_typing(sum(map(len, docs)), seed=seed),
    }


def summary(cases: pd.DataFrame) -> pd.DataFrame:
    """Each ``case`` at its last depth, over its draws, and whether its exponent is near 1."""
    last = cases.groupby(["case", "draw"], sort=False).tail(1)
    table = subsets.average(last, "case", ["types", "exponent", "r_squared"])
    near = last.groupby("case").exponent.agg(reading.outcome, reading.TOKENS["exponent"])
    return table.assign(near=near.replace({reading.MET: "yes", reading.MISSED: "no"}))
