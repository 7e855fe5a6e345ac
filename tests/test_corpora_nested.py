"""Text inside nested records: JMESPath expressions, and the paths that an error offers."""

import ast
import json
import re
import shlex

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tokenlaws import InputError, corpora
from tokenlaws.support import errors

SAID = ["The kettle boiled twice before anyone came down.", "Nobody had bought any milk that week."]
REPLIES = [
    {"id": f"r{n}", "meta": {"stars": n}, "reply": {"options": [{"says": text}]}, "fault": None}
    for n, text in enumerate(SAID)
]


@pytest.fixture
def store(tmp_path):
    def store(rows, kind="jsonl"):
        path = tmp_path / f"a.{kind}"
        if kind == "parquet":
            pq.write_table(pa.Table.from_pylist(rows), path)
        else:
            lines = map(json.dumps, rows) if kind == "jsonl" else [json.dumps(rows, indent=1)]
            path.write_text("\n".join(lines))
        return path

    return store


def offered(path, **reading):
    """Each column that the refusal offers, as Python reads it and as a shell does."""
    literal = r"""('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
    offers = re.findall(rf"[:;] column={literal} \(", refusal(path, **reading))
    columns = list(map(ast.literal_eval, offers))
    with errors.command_line():
        typed = shlex.split(refusal(path, **reading).partition("Text is at:")[2])
    assert columns == [typed[i + 1] for i, word in enumerate(typed) if word == "--column"]
    return columns


def refusal(path, **reading):
    with pytest.raises(InputError) as error:
        corpora.load(path, **reading)
    return str(error.value)


@pytest.mark.parametrize("kind", ["jsonl", "json", "parquet"])
def test_a_path_gives_text_and_labels(store, kind):
    path, column = store(REPLIES, kind), "reply.options[].says"
    docs = corpora.load(path, column=column)
    assert docs == SAID and docs.column == column
    assert corpora.load(path, column=column, skip_rows=1) == SAID[1:]
    for by, names in (("meta.stars", ["meta.stars 0", "meta.stars 1"]), ("id", ["r0", "r1"])):
        groups = corpora.groups(path, by, column=column)
        assert [(group.name, *group) for group in groups] == list(zip(names, SAID, strict=True))


@pytest.mark.parametrize("kind", ["jsonl", "json", "parquet"])
@pytest.mark.parametrize(
    "column", [None, "reply", "fault", "nope", "reply.nope", "reply[?x]", "a["]
)
def test_any_miss_offers_the_path(store, kind, column):
    path = store(REPLIES, kind)
    assert offered(path, column=column) == ["reply.options[].says"]
    assert "The kettle boiled" in refusal(path, column=column)


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_a_real_column_wins(store, kind):
    assert corpora.load(store([{"a.b": "flat", "a": {"b": "in"}}], kind), column="a.b") == ["flat"]


@pytest.mark.parametrize("kind", ["json", "parquet"])
def test_titles_are_not_taken_for_the_text_beneath_them(store, kind):
    def turn(role, text):
        return {"turn": {"author": {"role": role}, "lines": [text]}}

    rows = [
        {
            "title": "A chat",
            "tree": {"x": {"turn": None}, "y": turn("user", "And then?"), "z": said},
        }
        for said in (turn("assistant", text) for text in SAID)
    ]
    path = store(rows, kind)
    found = [corpora.load(path, column=column) for column in offered(path)]
    assert found[:2] == [SAID, ["And then?"] * 2] and found[-1] == ["A chat"] * 2
    beside = store([{"prose": text, "tags": ["home life"]} for text in SAID], kind)
    assert corpora.load(beside) == SAID


def test_each_item_keeps_its_own_label_when_some_lack_one(store):
    posts = [{"who": "al"}, {"who": "jo", "say": "One"}, {"say": "Two"}, {"who": "al", "say": "3"}]
    path = store([{"posts": posts, "readers": ["a", "b"]}])
    al, jo = corpora.groups(path, "posts[].who", column="posts[].say")
    assert (al, jo) == (["3"], ["One"]) and "1 row with no value" in al.notes[0]
    with pytest.raises(InputError, match="one value for each document"):
        corpora.groups(path, "readers[]", column="posts[].say")


def test_a_path_may_start_at_the_top_of_a_json_file(store):
    assert corpora.load(store(REPLIES, "json"), column="[].reply.options[].says") == SAID
    path = store({"version": 2, "data": REPLIES}, "json")
    assert corpora.load(path, column="data[].reply.options[].says") == SAID


def test_what_a_path_yields_besides_strings(store):
    chat = [{"role": "user", "content": "Hi"}, {"role": "model", "parts": [{"text": "Hello"}]}]
    path = store([{"a": {"chat": chat, "mixed": ["one", 2, {"b": 3}]}}])
    assert corpora.load(path, column="a.chat") == ["Hello"]
    docs = corpora.load(path, column="a.mixed[]")
    assert docs == ["one"] and docs.notes == ["Left out 2 values other than text."]
    assert "fails" in refusal(path, column="join(' ', a.mixed)")


def test_a_filter_may_match_late(store):
    path = store([{"a": [{"n": n, "say": f"Row {n}"}]} for n in range(300)])
    assert corpora.load(path, column="a[?n==`299`].say") == ["Row 299"]


@pytest.mark.parametrize("column", [None, "posts[].text"])
def test_a_text_in_pieces_is_joined(store, column):
    posts = [{"text": "Plain"}, {"text": ["Un", {"type": "bold", "text": "believ"}, "able"]}]
    assert corpora.load(store({"posts": posts}, "json"), column=column) == ["Plain", "Unbelievable"]


KEYS = st.sampled_from(["a", "b", "a b", "it's", '"$x"', "é", "-n", "17", "\\", "!`"])
NESTED = st.recursive(
    st.sampled_from([None, 3, "code", "some words"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(KEYS, inner, max_size=3)
        | st.fixed_dictionaries({"role": st.sampled_from(["user", "bot"]), "a": inner})
    ),
    max_leaves=8,
)


@settings(max_examples=80, deadline=None)
@given(st.lists(st.dictionaries(KEYS, NESTED, min_size=1, max_size=2), min_size=1, max_size=2))
def test_text_is_always_offered_and_every_offer_reads_it(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "offers.jsonl"
    path.write_text("\n".join(map(json.dumps, rows)))
    columns = offered(path, column="nope")
    assert bool(columns) == ("some words" in json.dumps(rows))
    for column in columns:
        assert "some words" in corpora.load(path, column=column, role="all")


@pytest.mark.parametrize("column", ["late", "a.late"])
def test_a_field_may_first_appear_after_many_records(store, column):
    path = store([{"n": n} for n in range(300)] + [{"late": "Here", "a": {"late": "Here"}}])
    assert corpora.load(path, column=column) == ["Here"]


def test_the_answer_key_of_an_evaluation_is_not_taken_for_its_replies(store):
    path = store([{"doc_id": 1, "target": SAID[0], "resps": [[SAID[1]]], "filter": "none"}])
    assert offered(path) == ["target", "resps[][]"]
    assert corpora.load(path, column="resps[][]") == SAID[1:]


@pytest.mark.parametrize(
    ("arguments", "python", "command"),
    [
        (("skip_rows",), "skip_rows=...", "--skip-rows"),
        (("unit", "file"), "unit='file'", "--unit file"),
        (("header", False), "header=False", "--no-header"),
        (("clean", False), "clean=False", "--as-given"),
        (("by", "a b"), "by='a b'", "--by 'a b'"),
        (("by", "-x"), "by='-x'", "--by=-x"),
    ],
)
def test_an_option_is_spelt_as_its_user_would_write_it(arguments, python, command):
    with errors.command_line():
        assert errors.option(*arguments) == command
    assert errors.option(*arguments) == python


def test_the_users_names_are_never_taken_for_advice(tmp_path):
    (path := tmp_path / "a header=False b.csv").write_text("unit=3,b\nx,y")
    with errors.command_line():
        message = refusal(path)
    assert path.name in message and "'unit=3'" in message and "--no-header" in message
