"""Repetition within a document, and copying between two, counted in words."""

from collections.abc import Iterable, Mapping, Sequence

from tokenlaws.support.errors import InputError, check_integer

__all__ = ["longest_copy", "repetition"]


def _listed(words: Iterable[str]) -> list[str]:
    """Refuse what would be misread: a string as its letters, or counts as their distinct words."""
    if isinstance(words, str | bytes | Mapping) or not isinstance(words, Iterable):
        raise InputError("Expected a list of words in their order. Pass words.split(text).")
    return list(words)


def repetition(words: Iterable[str], length: int = 4) -> float:
    """How much of a text goes over its own ground.

    Args:
        words: One document's words, as from ``words.split``.
        length: The number of words in a run.

    Returns:
        The share of runs that repeat an earlier run. 0 if the text is too short to have a run.

    Example:
        >>> from tokenlaws import overlap, words
        >>> overlap.repetition(words.split("and so on, and so on, and"), length=2)
        0.5
    """
    check_integer("length", length, 1)
    words = _listed(words)
    runs = list(zip(*(words[start:] for start in range(length)), strict=False))
    return 1 - len(set(runs)) / len(runs) if runs else 0.0


def longest_copy(words: Iterable[str], original: Iterable[str]) -> int:
    """The length of the longest run of words that also stands in ``original``.

    Time and memory are linear in the two lengths, however often the words repeat.

    Args:
        words: One document's words, as from ``words.split``.
        original: The words of the text that it may have copied.

    Returns:
        A number of words.

    Example:
        >>> from tokenlaws import overlap, words
        >>> overlap.longest_copy(words.split("Not to be late"), words.split("To be or not to be"))
        3
    """
    moves, shorter, longest = _suffix_automaton(_listed(original))
    state = length = best = 0
    for word in _listed(words):
        while state and word not in moves[state]:  # drop words from the start of the run
            state = shorter[state]
            length = longest[state]
        if word in moves[state]:
            state, length = moves[state][word], length + 1
            best = max(best, length)
    return best


def _suffix_automaton(words: Sequence[str]) -> tuple[list[dict[str, int]], list[int], list[int]]:
    """The automaton whose paths from state 0 spell every run in ``words``.

    A state stands for the runs that end at the same places. For each state, the lists give the
    next state by word, the state of the longest suffix that ends at more places, and the length
    of its longest run.
    """
    moves: list[dict[str, int]] = [{}]
    shorter, longest, last = [-1], [0], 0

    def add(onward: dict[str, int], suffix: int, length: int) -> int:
        moves.append(onward)
        shorter.append(suffix)
        longest.append(length)
        return len(moves) - 1

    for word in words:
        state, last = last, add({}, 0, longest[last] + 1)
        while state >= 0 and word not in moves[state]:
            moves[state][word] = last
            state = shorter[state]
        if state < 0:
            continue
        target = shorter[last] = moves[state][word]
        if longest[target] > longest[state] + 1:  # only its shorter runs end here too: split it
            split = add(dict(moves[target]), shorter[target], longest[state] + 1)
            shorter[target] = shorter[last] = split
            while state >= 0 and moves[state][word] == target:
                moves[state][word] = split
                state = shorter[state]
    return moves, shorter, longest
