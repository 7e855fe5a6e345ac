import csv
import gzip
import importlib
import io
import json
import random
import subprocess
import sys
import tracemalloc
import unicodedata

import fsspec
import numpy as np
import pandas as pd
import pytest
import zstandard

from tokenlaws import InputError, corpora
from tokenlaws.corpora import _files, _prose

DOCS = ["NA", "null", "007", 'He said "hi"; then, left', "two\nlines", "café =1+1 <br /> | $x$"]


def delimited(header=("id", "text"), separator=",", end="\n", before=(), docs=DOCS):
    out = io.StringIO()
    rows = [*before, header, *([i, doc][-len(header) :] for i, doc in enumerate(docs))]
    csv.writer(out, delimiter=separator, lineterminator=end).writerows(rows)
    return out.getvalue()


FILES = {
    "clean.csv": delimited(),
    "bom.csv": "\ufeff" + delimited(("text",)),
    "crlf.csv": delimited().replace("\n", "\r\n"),
    "semicolons.csv": delimited(separator=";"),
    "UPPER.CSV": delimited(("Id", " Text ")),
    "tabs.tsv": delimited(separator="\t"),
    "empty_rows.csv": "\n" + delimited().replace("\n2,", "\n\n,\n2,") + ",\n\n",
    "title.csv": delimited(before=[["Reviews, May"], []]),
    "excel_title.csv": delimited(before=[["Review", ""], ["", ""]]),
    "two_titles.csv": delimited(separator=";", before=[["Content"], ["May, 2024"]]),
    "title_over_one_column.csv": delimited(("text",), before=[["My reviews"]]),
    "titles_over_one_column.csv": delimited(("text",), before=[["My reviews"], ["Saved in May"]]),
    "comments.csv": delimited(("text",), before=[["# Exported in May"], ["# By hand"]]),
    "broken_heading.csv": delimited(("Rating\n(1-5)", "text")),
    "decomposed.csv": unicodedata.normalize("NFD", delimited()),
    "array.json": json.dumps(
        [{"id": f"n-{i}", "said": doc} for i, doc in enumerate(DOCS)], indent=1
    ),
    "strings.json": json.dumps(DOCS),
    "lines.json": "\n".join(json.dumps({"text": doc}) for doc in DOCS),
    "wrapped.json": json.dumps({"version": "2", "data": [{"text": doc} for doc in DOCS]}),
    "columns.json": pd.DataFrame({"n": 1, "text": DOCS}).to_json(),
    "by_id.json": pd.DataFrame({"n": 1, "text": DOCS}).to_json(orient="index"),
    "rows.jsonl": "\ufeff" + "\r\n\r\n".join(json.dumps({"n": 1, "Text": doc}) for doc in DOCS),
}


@pytest.mark.parametrize("compression", ["", ".gz", ".bz2", ".xz", ".zst"])
@pytest.mark.parametrize("name", FILES)
def test_files_as_people_save_them(tmp_path, name, compression):
    path = tmp_path / (name + compression)
    with fsspec.open(path, "wb", compression="infer") as file:
        file.write(FILES[name].encode())
    assert corpora.load(path) == DOCS


def test_parquet_and_what_was_passed_over(tmp_path):
    pd.DataFrame({"n": range(8), "prose": [None, *DOCS, " "]}).to_parquet(tmp_path / "a.parquet")
    docs = corpora.load(tmp_path / "a.parquet")
    assert docs == DOCS
    assert docs.notes == ["The text is from the column 'prose'.", "Left out 2 empty rows."]


def test_units_folders_and_patterns(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"one\r\ntwo\r\n\r\nthree\r\n")
    (tmp_path / "b.txt").write_text("four")
    (tmp_path / "c.docx").write_text("not read")
    assert corpora.load(tmp_path / "a.txt") == ["one", "two", "three"]
    assert corpora.load(f"{tmp_path}/*.txt", unit="paragraph") == ["one two", "three", "four"]
    docs = corpora.load(tmp_path, unit="file")
    assert docs == ["one\ntwo\n\nthree\n", "four"] and "c.docx" in docs.notes[0]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_a_parameter(tmp_path, encoding):
    (path := tmp_path / "old.csv").write_bytes(delimited().encode(encoding))
    assert corpora.load(path, encoding=encoding) == DOCS
    with pytest.raises(InputError, match=r"old\.csv is not utf-8"):
        corpora.load(path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "question,answer\nx,y\n", "unclear which column"),
        ("a.csv", "type,comment\nquestion,How\nreview,Great\nreview,Bad\n", "unclear which column"),
        ("a.csv", ",,\n", "unclear"),
        ("a.csv", 'text\n"Great" she said\n', "line 2.*quotation mark is stray"),
        ("a.jsonl", '{"id": "a", "votes": 1}', "unclear which column"),
        ("a.jsonl", '{"name": "row-1", "tokens": ["a", "b"]}', "unclear which column"),
        ("a.csv", "remark\nLovely\ntext\nDull\n", "unclear which column.*'remark'"),
        ("a.csv", "kind,remark\nquery,How\n\nreview,Good\nquery,Why\n", "unclear which column"),
        ("a.csv", "How to reach you\nmail\ntext\nmail\n", "unclear which column"),
        ("a.csv", "m,Vm\n1,40\n", "corpora.counts"),
        ("a.json", '[{"text": "a"},\n{"text": ', "not JSON"),
        ("a.jsonl", '[{"role": "user", "content": "Hi"}]', "role='user'"),
        ("a.xlsx", "text", "damaged"),
        ("a.csv", "id,text\n1,one, two\n", "line 2.*3 cells for 2"),
        ("a.csv", 'id,text\n1,"open\n2,more, and more\n', "line 2.*never closed"),
        ("a.csv", "\n" * 40 + "text\na", "no header"),
        ("a.jsonl", '{"text": "a"}\n{"text": 7}', "record 2 holds int"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}', "record 2"),
        ("a.jsonl", '{"text": "a"', "line 1 is not JSON"),
        ("a.parquet", "text", "damaged"),
        ("a.txt.gz", "text", "damaged"),
        ("a.docx", "text", "no known kind.*format="),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        corpora.load(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "docs"),
    [
        ("text\na\ncall, text, or write\nyes, do\n", ["a", "call, text, or write", "yes, do"]),
        (",message,type\n0,hello,text\n1,bye,text\n", ["hello", "bye"]),
        (
            'id\ttext\n1\t"It starts\n2\t"Good" film\n3\t12"',
            ['"It starts', '"Good" film', '12"'],
        ),
    ],
)
def test_values_that_look_like_headers_or_quoting(tmp_path, content, docs):
    (tmp_path / "a.csv").write_text(content)
    assert corpora.load(tmp_path / "a.csv") == docs


@pytest.mark.parametrize("compression", [".gz", ".bz2", ".xz", ".zst"])
def test_a_truncated_file_is_refused(tmp_path, compression):
    with fsspec.open(path := tmp_path / f"a.txt{compression}", "wt", compression="infer") as file:
        file.writelines(f"line {n}\n" for n in range(30_000))
    path.write_bytes(path.read_bytes()[: 2 * path.stat().st_size // 3])
    with pytest.raises(InputError, match="damaged"):
        corpora.load(path)


def test_a_pattern_enters_folders_reads_links_once_and_adds_up_its_notes(tmp_path):
    (tmp_path / "v1").mkdir()
    (tmp_path / "v2").symlink_to("v1")
    for name in ("a", "v1/b"):
        (tmp_path / f"{name}.csv").write_text(f"A title\ntext,label\n{name}\n")
    docs = corpora.load(f"{tmp_path}/*")
    assert docs == ["a", "v1/b"]
    assert "2 lines above" in docs.notes[0] and "2 rows shorter" in docs.notes[1]


def test_sampling(tmp_path):
    (path := tmp_path / "n.txt").write_text("\n".join(map(str, range(1000))))
    assert corpora.load(path, 3, seed=None) == ["0", "1", "2"]
    sample = corpora.load(path, 200, seed=1)
    assert sample[:50] == corpora.load(path, 50, seed=1) != corpora.load(path, 50, seed=2)
    assert len(set(sample)) == 200 and 430 < sum(map(int, sample)) / 200 < 570
    assert sample.label == "n.txt (local file; 200 of 1,000 documents)"
    train, test = corpora.train_test(path)
    assert (len(train), len(test), len({*train, *test})) == (900, 100, 1000)


def test_a_seed_draws_the_released_sample(tmp_path):
    (path := tmp_path / "n.txt").write_text("\n".join(f"d{n}" for n in range(1000)))
    draw = random.Random(5).random
    assert corpora.load(path, 9, 5) == sorted(corpora.load(path), key=lambda _: draw())[:9]


def test_a_list_of_paths_is_read_in_its_own_order(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text(name)
    paths = [tmp_path / "c.txt", f"{tmp_path}/a.*", tmp_path / "c.txt"]
    assert corpora.load(paths) == list(corpora.stream(tuple(paths))) == ["c", "a"]
    assert corpora.load(paths).label == f"{tmp_path.name} (2 local files; all 2 documents)"
    for bad in ([], [tmp_path / "a.txt", tmp_path / "z.txt"], [1], ["A document, not a path."]):
        with pytest.raises(InputError, match="path"):
            corpora.load(bad)


def test_the_fingerprint_follows_edits():
    docs, rows = corpora.load("sotu", 5, seed=None), corpora.stream("sotu", 4)
    before = docs.fingerprint
    docs.pop()
    assert list(rows) == docs and before != docs.fingerprint == rows.fingerprint


@pytest.mark.parametrize(
    ("name", "start", "repeated", "options"),
    [
        ("a.txt", "", "word ", {}),
        ("a.txt", "", "words on a line\n", {"unit": "file"}),
        ("a.txt", "", "words on a line\n", {"unit": "paragraph"}),
        ("a.md", "", "words on a line\n", {}),
        ("a.tsv", "id\ttext\n1\t", "word ", {}),
        ("a.jsonl", '{"text": "', "word ", {}),
        ("a.json", "[\n", '"words in a row",\n', {}),
    ],
)
def test_one_huge_document_is_refused_unread(tmp_path, monkeypatch, name, start, repeated, options):
    monkeypatch.setattr(_files, "MAX_CHARACTERS", 10_000_000)
    monkeypatch.setattr(_files, "LONG", 10_000)
    monkeypatch.setattr(_prose, "_MANY_LINES", 1000)
    (path := tmp_path / f"{name}.gz").write_bytes(
        gzip.compress((start + repeated * (12_000_000 // len(repeated))).encode(), 1)
    )
    importlib.import_module("markdown_it")  # so that it does not count towards the peak
    tracemalloc.start()
    with pytest.raises(InputError, match="over 10,000,000 characters"):
        list(corpora.stream(path, **options))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000


def test_a_long_document_within_the_limit_is_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(_files, "LONG", 10)
    docs = ["a" * size for size in (9, 10, 11, 12, 50)]
    (path := tmp_path / "a.txt").write_text("\n".join(docs))
    assert corpora.load(path) == docs and corpora.load(path, unit="file") == ["\n".join(docs)]


@pytest.mark.parametrize(
    ("name", "start", "row"),
    [("a.txt", "", "{}"), ("a.jsonl", "", '"{}"'), ("a.tsv", "n\ttext\n", '1\t"{}')],
)
def test_a_file_over_the_limit_streams_if_each_document_is_short(
    tmp_path, monkeypatch, name, start, row
):
    monkeypatch.setattr(_files, "MAX_CHARACTERS", 1000)
    monkeypatch.setattr(_files, "LONG", 100)
    (tmp_path / name).write_text(start + f"{row.format('word ' * 12)}\n" * 200)
    assert len(list(corpora.stream(tmp_path / name))) == 200


def test_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(_files, "MAX_CHARACTERS", 100)
    (path := tmp_path / "n.txt").write_text("word\n" * 50)
    with pytest.raises(InputError, match="limit="):
        corpora.load(path)
    assert len(corpora.load(path, 10)) == 10


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("imbd",), "Did you mean 'imdb'"), (("a/b/c.txt",), "No file"), (("sotu", 0), "limit must")],
)
def test_bad_names(arguments, message):
    with pytest.raises(InputError, match=message):
        corpora.load(*arguments)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The real ``datasets`` library, with each Hub id served from local files."""
    import datasets

    monkeypatch.delenv("TOKENLAWS_DATA", raising=False)
    real, calls = datasets.load_dataset, []

    def serve(name, config, split, streaming):
        calls.append((name, config, split, streaming))
        column = "sms" if "sms" in name else "text"
        path = tmp_path / f"{split}-{column}.parquet"
        pd.DataFrame({column: [f"{split} {i}" for i in range(100)], "label": 0}).to_parquet(path)
        where = {"data_files": {split: str(path)}, "cache_dir": str(tmp_path / "hf")}
        return real("parquet", split=split, streaming=streaming, **where)

    monkeypatch.setattr(datasets, "load_dataset", serve)
    return calls


@pytest.mark.slow
def test_named_corpora_ask_for_the_right_splits(hub):
    assert len(corpora.load("imdb")) == 200 and len(corpora.load("sms_spam")) == 100
    assert [call[::2] for call in hub] == [
        ("stanfordnlp/imdb", "train"),
        ("stanfordnlp/imdb", "test"),
        ("ucirvine/sms_spam", "train"),
    ]
    assert {doc.split()[0] for doc in corpora.train_test("imdb", 20)[1]} == {"test"}


@pytest.mark.slow
def test_a_streamed_corpus_says_that_it_samples_its_head(hub):
    docs = corpora.load("owner/name", 5, config="en", split="dev")
    assert hub == [("owner/name", "en", "dev", True)]
    assert "5 of the first 50" in docs.label and all(int(doc[4:]) < 50 for doc in docs)
    with pytest.raises(InputError, match="limit="):
        corpora.load("pubmed")


@pytest.mark.slow
def test_a_smaller_sample_of_a_stream_is_the_start_of_a_larger_one(hub):
    whole = corpora.load("owner/name", 500, seed=3)
    assert len(set(whole)) == len(whole) == 100
    for size in (1, 7, 10, 11, 60):
        assert corpora.load("owner/name", size, seed=3) == whole[:size]
    assert corpora.load("owner/name", 7, seed=4) != whole[:7]


@pytest.mark.slow
def test_an_unreachable_hub(monkeypatch):
    import datasets

    monkeypatch.delenv("TOKENLAWS_DATA", raising=False)
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="Could not load 'owner/name'.*TOKENLAWS_DATA"):
        corpora.load("owner/name")


def test_the_data_folder(data):
    docs = corpora.load("sms_spam")
    assert len(docs) == 5574 and "local copy" in docs.label


@pytest.mark.slow
def test_a_hub_data_set_with_pictures_classes_and_nested_text(tmp_path, monkeypatch):
    import datasets

    picture = {"bytes": b"no picture, so decoding it fails", "path": None}
    rows = [{"seen": [picture], "mood": n, "a": {"b": f"Row {n}"}} for n in (0, 1, -1)]
    kinds = {"mood": datasets.ClassLabel(names=["sad", "glad"]), "seen": [datasets.Image()]}
    features = datasets.Features(kinds | {"a": {"b": datasets.Value("string")}})
    datasets.Dataset.from_list(rows, features).to_parquet(path := tmp_path / "a.parquet")
    where = {"split": "train", "streaming": True, "cache_dir": str(tmp_path / "hf")}
    served = datasets.load_dataset("parquet", data_files=str(path), **where)
    monkeypatch.setattr(datasets, "load_dataset", lambda *_, **__: served)
    for source in ("owner/name", path):
        found = corpora.groups(source, "mood", column="a.b")
        assert {docs.name: docs for docs in found} == {"sad": ["Row 0"], "glad": ["Row 1"]}


def test_sentences_show_which_line_is_the_header(tmp_path):
    docs = ["It rained on the way to the station.", "We missed the train all the same."]
    (path := tmp_path / "a.csv").write_text("\n".join(["Diary", "2024", "text", *docs]))
    assert corpora.load(path) == docs


def test_zstd_with_a_long_window_and_several_frames(tmp_path):
    long = zstandard.ZstdCompressionParameters(window_log=30, enable_ldm=True)
    packer = zstandard.ZstdCompressor(compression_params=long).compressobj()
    packed = packer.compress(b"one\n") + packer.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)
    packed += packer.flush()
    assert zstandard.get_frame_parameters(packed).window_size == 2**30
    (path := tmp_path / "a.txt.zst").write_bytes(packed + zstandard.compress(b"two\n"))
    assert corpora.load(path) == ["one", "two"]


@pytest.mark.parametrize("ending", ["gz", "gzip", "zst", "snappy"])
def test_plain_parquet_named_after_its_inner_compression(tmp_path, ending):
    table = pd.DataFrame({"text": DOCS, "count": 1})
    table.to_parquet(path := tmp_path / f"a.parquet.{ending}", compression="gzip")
    assert corpora.load(path) == list(corpora.counts(path).index) == DOCS


@pytest.mark.parametrize(
    ("name", "content", "reading"),
    [
        ("a.csv", 'A title\n\nid,text\n"Your\nid",Say\nragged\n1,Kept', {}),
        ("a.jsonl", '{"about": "this file"}\nnot JSON\n{"text": "Kept"}', {}),
        ("a.json", '["a", "b", "Kept"]', {}),
        ("a.md", "a\nb\nKept", {}),
        *(("a.txt", "a\n\nKept", {"unit": unit}) for unit in ("line", "paragraph", "file")),
    ],
)
def test_skipping_rows(tmp_path, name, content, reading):
    (tmp_path / name).write_text(content)
    docs = corpora.load(tmp_path / name, skip_rows=2, **reading)
    assert docs == ["Kept"] and "Skipped 2 rows, as asked." in docs.notes


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("one<br />two<p>three</p>", "one two three"),
        ('<a href="x>y">un</a><b>done</b> &amp; Jo&#39;s', "undone & Jo's"),
        ("<style>p {}</style><script>a<b</script><!-- no -->&lt;br&gt;", "<br>"),
        ("<p><![if x]>a <![ b", "<![if x]>a <![ b"),
        *((text, text) for text in ("p<0.05 and n > 3", "I <3 AT&T", "if a<b then")),
    ],
)
def test_removing_html(tmp_path, marked, plain):
    (path := tmp_path / "a.txt").write_text(f"{marked}\n<hr>")
    assert corpora.load(path, strip_html=True) == [plain] and corpora.load(path)[0] == marked


def test_half_a_character_is_replaced(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('"whole \\ud83d\\ude00"\n"cut \\ud83d"')
    docs = corpora.load(path)
    assert docs == ["whole \U0001f600", "cut \ufffd"]
    assert docs.notes == ["Replaced 1 broken character."]


def test_train_test_takes_reading_options_and_numpy_integers(tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    for split in ("train", "test"):
        table = pd.DataFrame({"a": "no", "b": [f"{split} {n}" for n in range(50)]})
        table.to_parquet(tmp_path / "mine" / f"{split}.parquet")
    monkeypatch.setenv("TOKENLAWS_DATA", str(tmp_path))
    train, test = corpora.train_test("mine", np.int64(20), np.int32(1), column="b")
    assert (train, test) == corpora.train_test("mine", 20, 1, column="b", split=None)
    assert (len(train), len(test), test[0][:4], test.column) == (20, 20, "test", "b")
    train, test = corpora.train_test("mine", column="b", split="test")
    assert (len(train), len(test), train[0][:4], train.column) == (45, 5, "test", "b")
    with pytest.raises(InputError, match="Did you mean 'column'"):
        corpora.train_test("mine", colum="b")


@pytest.mark.parametrize("content", ["id,text\n", "text\n \n"])
def test_a_table_without_text_is_refused(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match="No text was found in a.csv"):
        corpora.load(tmp_path / "a.csv")


def test_an_empty_file_does_not_spoil_a_folder(tmp_path):
    for kind, content in (("csv", "text\nOne"), ("json", '["One"]')):
        (tmp_path / f"a.{kind}").write_text("")
        (tmp_path / f"b.{kind}").write_text(content)
        assert corpora.load(tmp_path, format=kind) == ["One"]


def test_a_list_of_strings_has_no_columns(tmp_path):
    (path := tmp_path / "a.json").write_text('["One", "Two"]')
    with pytest.raises(InputError, match="no column 'body'"):
        corpora.load(path, column="body")
    with pytest.raises(InputError, match="by='kind' names no column"):
        corpora.groups(path, "kind")


def test_the_reading_options_are_cheap_to_import():
    check = "import sys, tokenlaws.corpora; assert not {'pandas', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_column_that_a_named_corpus_lacks_is_refused():
    with pytest.raises(InputError, match="column='nonsense' does not apply to sotu"):
        corpora.load("sotu", column="nonsense")


@pytest.mark.slow
def test_a_named_corpus_on_the_hub_takes_the_column_that_is_asked_for(hub):
    with pytest.raises(InputError, match="no column 'nonsense'"):
        corpora.load("imdb", column="nonsense")


def test_a_long_cell_is_read_and_the_limit_of_the_csv_module_stays(tmp_path):
    (path := tmp_path / "a.csv").write_text(f'id,text\n1,"{"word, " * 50_000}"\n')
    assert corpora.load(path) == ["word, " * 50_000]
    assert csv.field_size_limit() == 131_072


@pytest.mark.slow
def test_a_saved_data_set_is_read_without_its_metadata_or_cache(tmp_path):
    import datasets

    rows = datasets.Dataset.from_dict({"text": DOCS, "mood": ["sad", "glad"] * 3})
    rows.class_encode_column("mood").save_to_disk(folder := tmp_path / "saved")
    datasets.load_from_disk(folder).map(lambda row: {"text": "changed"})
    assert list(folder.glob("cache-*")) and corpora.load(folder) == DOCS
    assert {docs.name: docs for docs in corpora.groups(folder, "mood")}["sad"] == DOCS[::2]


def test_cleaning_is_asked_for_counted_and_leaves_the_sample_alone(tmp_path):
    docs = [f"<think>Hm.</think>Post<br>{n} https://example.org/{n}" for n in range(50)]
    docs[3] = "https://example.org"
    (path := tmp_path / "a.json").write_text(json.dumps(docs))
    assert corpora.load(path) == docs
    cleaned = corpora.load(path, clean=True)
    assert cleaned == [f"Post {n}" for n in range(50) if n != 3]
    assert cleaned == list(corpora.stream(path, clean=True))
    assert sorted(int(note.split()[-2]) for note in cleaned.notes[:3]) == [49, 49, 50]
    drawn = [doc.rpartition("/")[2] for doc in corpora.load(path, 40) if doc != docs[3]]
    assert corpora.load(path, 40, clean=True) == [f"Post {n}" for n in drawn]


def test_accents_can_be_kept_as_they_are_spelt(tmp_path):
    (path := tmp_path / "a.txt").write_text("cafe\u0301", encoding="utf-8")
    assert corpora.load(path) == ["caf\u00e9"]
    assert corpora.load(path, normalise=False) == ["cafe\u0301"]
