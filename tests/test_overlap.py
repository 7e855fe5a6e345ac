import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenlaws import InputError, overlap

texts = st.lists(st.sampled_from(["a", "b", "c"]), max_size=40)


@given(texts, texts)
def test_the_longest_copy_equals_a_search_of_every_run(words, original):
    text, source = "".join(words), "".join(original)
    runs = [text[start:end] for end in range(len(text) + 1) for start in range(end + 1)]
    assert overlap.longest_copy(words, original) == max(len(run) for run in runs if run in source)


@pytest.mark.parametrize("given", ["some text", b"some text", {"some": 2}, None])
def test_a_string_is_not_taken_for_its_letters(given):
    for call in (
        overlap.repetition,
        lambda words: overlap.longest_copy(words, ["a"]),
        lambda original: overlap.longest_copy(["a"], original),
    ):
        with pytest.raises(InputError, match=r"words\.split"):
            call(given)


@pytest.mark.parametrize("shape", [iter, tuple, np.array])
def test_words_may_come_in_any_iterable(shape):
    loop = list("ababa")
    assert overlap.repetition(shape(loop), np.int64(2)) == 0.5
    assert overlap.longest_copy(shape(loop), shape(["b", "a", "c"])) == 2
