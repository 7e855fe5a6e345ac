"""Plain text is divided as a person would read it, or refused if it is not prose."""

import textwrap

import pytest

from tokenlaws import InputError, corpora

CODE = 'def link(page):\n    return f"<a href={page}>see</a> https://example.org/{page}"\n'


@pytest.fixture(scope="module")
def paragraphs():
    docs = corpora.load("sotu", 200, seed=3)
    return [" ".join(doc.split()) for doc in docs if 250 < len(doc) < 900 and doc.isascii()][:40]


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def wrap(text, width, **indents):
    return textwrap.fill(text, width, break_on_hyphens=False, **indents)


@pytest.mark.parametrize("width", [50, 72, 100])
def test_a_wrapped_book_is_read_by_paragraph(write, paragraphs, width):
    path = write("a.txt", "\n\n".join(wrap(doc, width) for doc in paragraphs))
    assert corpora.load(path) == paragraphs
    assert len(corpora.load(path, unit="line")) > 3 * len(paragraphs)


def test_without_empty_lines_a_short_line_ends_a_paragraph(write, paragraphs):
    docs = corpora.load(write("a.txt", "\n".join(wrap(doc, 70) for doc in paragraphs)))
    assert " ".join(docs) == " ".join(paragraphs)
    assert len(paragraphs) / 2 < len(docs) <= len(paragraphs) and set(docs) & set(paragraphs)


@pytest.mark.parametrize(
    "form",
    [
        lambda doc: doc,
        lambda doc: " ".join(doc.split()[:9]),  # titles: of like length, and with no full stop
        lambda doc: doc[:60] + ".",
        lambda doc: f"HAMLET: {doc}",
        lambda doc: f"3:16 {doc}",
        str.upper,
    ],
)
def test_other_lines_stay_documents(write, paragraphs, form):
    lines = list(map(form, paragraphs))
    assert corpora.load(write("a.txt", "\n".join(lines))) == lines


def test_source_files_are_read_whole_and_never_cleaned(tmp_path, write):
    write("a.py", CODE), write("b.py", "# https://example.org\n"), write("c.js", "a = '<br>'")
    write("requirements.txt", "numpy"), write("README.md", "About.")
    for format in (None, "txt", "code"):
        docs = corpora.load(tmp_path, format=format, clean=True)
        assert docs == [CODE, "# https://example.org\n", "a = '<br>'"]
        assert {type(doc) for doc in docs} == {str}
    assert corpora.load(write("script", CODE), format="txt", clean=True) == [CODE]


def test_a_script_beside_the_text_is_not_read(tmp_path, write):
    write("download.py", CODE), write("a.txt", "One."), write("b.txt", "Two.")
    assert corpora.load(tmp_path) == ["One.", "Two."]


def test_a_web_page_and_a_reasoning_block_are_cleaned_across_lines(write):
    page = "<!DOCTYPE html>\n<script>\nvar a = 1;\n</script>\n<p>Hello</p>\n"
    assert corpora.load(write("a.html", page), format="txt", clean=True) == ["Hello"]
    for name in ("a.txt", "a.md"):
        assert corpora.load(write(name, "<think>\nHm.\n\nSo.\n</think>\nYes."), clean=True) == [
            "Yes."
        ]


def test_subtitles_lose_their_numbers_and_time_stamps(write, paragraphs):
    lines = wrap(paragraphs[0], 40).split("\n")
    cues = (
        f"{n}\n00:00:{n:02},100 --> 00:00:{n:02},900\n{text}\n\n" for n, text in enumerate(lines)
    )
    docs = corpora.load(write("a.vtt", "WEBVTT\n\n" + "".join(cues)))
    assert (
        " ".join(docs) == paragraphs[0] and f"{2 * len(lines) + 1} lines of time" in docs.notes[-1]
    )


@pytest.mark.parametrize("tag", ["AB  - ", "AB - "])
def test_a_tagged_export_is_refused_with_the_option_that_reads_it(write, paragraphs, tag):
    records = (
        f"PMID- {n}\nTI  - A title\n{wrap(doc, 87, initial_indent=tag, subsequent_indent=' ' * 6)}"
        "\nAU  - Doe J\nLA  - eng\n\n"
        for n, doc in enumerate(paragraphs)
    )
    path = write("a.txt", "".join(records))
    with pytest.raises(InputError, match="tags.*column='AB'"):
        corpora.load(path)
    assert corpora.load(path, column="AB") == paragraphs


@pytest.mark.parametrize(
    "line",
    [
        "12/03/2024, 09:15 - Al: See you there",
        "[09:15] <al> see you there",
        "2024-03-12T09:15:00 INFO started",
        "7\tA numbered sentence.",
        '{"text": "In a file with the wrong ending"}',
        "  <AbstractText>It rains.</AbstractText>",
        "  title = {On rain},",
    ],
)
def test_lines_that_are_mostly_structure_are_refused_unless_a_unit_is_given(write, line):
    path = write("a.txt", f"{line}\n" * 12)
    with pytest.raises(InputError, match="tags, time stamps.*unit='line'"):
        corpora.load(path)
    assert corpora.load(path, unit="line") == [line] * 12
