"""Two subword schemes other than BPE, from the ``tokenizers`` library."""

from collections import Counter
from collections.abc import Sequence

from tokenizers import Tokenizer, models, trainers

SCHEMES = ("WordPiece", "Unigram")
_LONGEST = 100  # WordPiece gives up on a longer word, so both schemes read it in parts


def counts(docs: Sequence[str], scheme: str, depth: int) -> Counter[str]:
    """Token counts under a scheme trained on the text, with ``depth`` tokens past its alphabet.

    ``tokenizers`` learns WordPiece's vocabulary by BPE, and then cuts by the longest match. Unigram
    prunes a large vocabulary by likelihood, and may stop short of ``depth`` on a small text.
    """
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
        tokenizer = Tokenizer(models.WordPiece())
        size = len(alphabet) + len(inner) + depth
        trainer = trainers.WordPieceTrainer(
            vocab_size=size, special_tokens=inner, show_progress=False
        )
    tokenizer.train_from_iterator(pieces, trainer)
    tokens: Counter[str] = Counter()
    model = tokenizer.model
    for piece, number in times.items():
        for token in model.tokenize(piece):
            tokens[token.value] += number
    return tokens
