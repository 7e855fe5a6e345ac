from difflib import SequenceMatcher

from hypothesis import given
from hypothesis import strategies as st

from tokenlaws import overlap

texts = st.lists(st.sampled_from(["a", "b", "c"]), max_size=40)


@given(texts, texts)
def test_the_longest_copy_equals_difflibs(words, original):
    expected = SequenceMatcher(None, words, original, autojunk=False).find_longest_match().size
    assert overlap.longest_copy(words, original) == expected


def test_looping_text_takes_a_few_look_ups_a_word():
    class Word(str):
        def __hash__(self):
            looks.append(self)
            return super().__hash__()

    looks, loop = [], [Word("and"), Word("so")] * 2000
    assert overlap.longest_copy([*loop, "on", *loop], loop[1:]) == 3999
    assert len(looks) < 10 * 12_000
