"""The parser of an experiment's arms."""

import pytest

from tokenlaws import InputError
from tokenlaws_book.arms import choose, settle

SHARED = {"limit": 10, "order": 5}


def test_an_arm_changes_only_what_it_names():
    arms = {"plain": None, "short": {"order": 3, "limit": None}, "mixed": {"shuffled": True}}
    assert settle(arms, SHARED, ["shuffled"]) == {
        "plain": {"limit": 10, "order": 5},
        "short": {"limit": None, "order": 3},
        "mixed": {"limit": 10, "order": 5, "shuffled": True},
    }


def test_arms_share_no_dictionary():
    found = settle({"one": {}, "two": None}, SHARED)
    found["one"].clear()
    assert found["two"] == SHARED == {"limit": 10, "order": 5}


@pytest.mark.parametrize(
    ("arms", "message"),
    [
        ({}, "arms must map each name"),
        (["plain"], "arms must map each name"),
        ({"order": 3}, "but 'order' has 3"),
        ({0.8: {}}, "name must be text, not 0.8"),
        ({"short": {"ordr": 3}}, "arm 'short': 'ordr'. Did you mean 'order'"),
    ],
)
def test_bad_arms(arms, message):
    with pytest.raises(InputError, match=message):
        settle(arms, SHARED)


def test_only_chooses_arms_and_parts():
    assert choose({"a": {}, "b": {}}, [], ["part"]) == ["a", "b", "part"]
    assert choose(["a", "a", "b"], ["part", "b", "b"], ["part"]) == ["part", "b"]


@pytest.mark.parametrize(
    ("only", "parts", "message"),
    [
        (["mian"], [], "Did you mean 'main'"),
        ("main", [], r"such as \['main'\]"),
        ([], ["main"], "cannot be called 'main'"),
    ],
)
def test_bad_choices(only, parts, message):
    with pytest.raises(InputError, match=message):
        choose(["main"], only, parts)
