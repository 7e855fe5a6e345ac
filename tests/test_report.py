"""The report: as a call, as a command, and as a page in a browser."""

import re

import numpy as np
import pandas as pd
import pytest
from tokenizers import Tokenizer, models

from tokenlaws import InputError, cli, corpora, entropy, report, words, zipf
from tokenlaws.report import _inputs, _outputs

pytestmark = pytest.mark.filterwarnings("ignore:In .*, so :UserWarning")  # see test_report_checks
HOSTILE = "<script>alert(1)</script><img/src=x> $x$ {{7*7}} =1+1 \\(y\\)"


def invented(first, letters, seed, space=" "):
    """Documents of Zipfian words, spelt in the script that starts at the code point ``first``."""
    draws = np.random.default_rng(seed)
    known = ["".join(map(chr, first + draws.integers(letters, size=3))) for _ in range(900)]
    return [space.join(known[i % 900] for i in doc) for doc in draws.zipf(1.3, (150, 30))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, speeches):
    folder = tmp_path_factory.mktemp("sources")
    short = [" ".join(doc.split()[:15]) + " zebra" for doc in speeches[300:]]
    rows = [(doc, "long") for doc in speeches[:300]] + [(doc, "short") for doc in short]
    table = pd.DataFrame([*rows, ("Hardly anything.", "tiny")], columns=["speech", "kind"])
    table.assign(id=table.index).to_csv(folder / "table.csv", index=False)
    (folder / "plain.txt").write_text("\n".join(speeches[:300]), encoding="utf-8")
    (folder / "old.txt").write_text("café", encoding="cp1252")
    (folder / "train.en").write_text("words")
    words.count(speeches).to_csv(folder / "list.tsv", sep="\t")
    return folder


@pytest.fixture(scope="module")
def awkward(tmp_path_factory, speeches):
    """A report whose names and words are hostile, long, right-to-left and without spaces."""
    folder = tmp_path_factory.mktemp("awkward")
    sources = {
        HOSTILE: [f"{HOSTILE} {'x' * 300} {doc}" for doc in speeches[:100]],
        "עברית (2024)": invented(0x5D0, 27, 0),
        "العربية": invented(0x628, 18, 1),
        "中文" * 30: invented(0x4E00, 500, 2, "，"),
    }
    made = report.make(sources, folder / "a.html", export=folder, rule="whitespace", merges=200)
    return made, folder


def test_one_corpus_gives_the_librarys_numbers_and_nothing_else(folder, speeches):
    made, counts = report.make(folder / "plain.txt", merges=300), words.count(speeches[:300])
    values = made.tables["statistics"].set_index("statistic").value
    assert values["entropy, nats per word"] == pytest.approx(entropy.shannon(counts))
    assert values["exponent, all ranks"] == pytest.approx(zipf.fit_ols(counts).exponent)
    assert f"{counts.sum():,} words, {len(counts):,} of them distinct" in made.summary[0]
    assert list(made.tables["prediction"].tokens) == [2 * counts.sum(), 10 * counts.sum()]
    assert all(set(table.corpus) == {"plain.txt"} for table in made.tables.values())
    assert not re.search(rf"https?:|\bnan\b|\bNone\b|ohsumed|{folder}", made.html)
    assert report.make([corpora.load(folder / "plain.txt")], merges=300).html == made.html


@pytest.mark.slow
def test_the_command_compares_the_groups_of_a_table(folder, tmp_path, capsys):
    options = f"--by kind --column speech --merges 99 -o {tmp_path}/r.html --export {tmp_path}/t"
    assert cli.main(["report", str(folder / "table.csv"), *options.split()]) == 0
    said, page = capsys.readouterr(), (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "differ in length" in said.out and "tiny is too small" in said.err
    tables = {path.stem: pd.read_csv(path) for path in (tmp_path / "t").glob("*.csv")}
    assert set(tables) <= set(_outputs.TABLES)  # which are checked for clashes with a source
    assert set(tables["comparison"].tokens) == {tables["corpora"].tokens.min()}
    assert tables["distinctive"].groupby("corpus").word.first()["short"] == "zebra"
    assert "2 groups compared, by <bdi>kind</bdi>" in page and "<bdi>speech</bdi></code>" in page
    assert "table.csv --output " in page and "--by kind --column speech --merges 99" in page
    for figure in ("zipf", "compared_types"):
        assert (tmp_path / f"t/figure_{figure}.pdf").read_bytes().startswith(b"%PDF")
        assert "<!-- short -->" in (tmp_path / f"t/figure_{figure}.svg").read_text("utf-8")
    assert "Holm's correction for all 6" in (tmp_path / "t/methods.txt").read_text("utf-8")
    main = tables.get("differences_without_copies", tables["differences"])
    clear = pd.concat([main, tables["differences_at_equal_lengths"]])
    clear = clear[~clear.statistic.str.contains("all ranks|corrected")].clear
    assert 0 < len(re.findall(r"<span><b>[+−]", page)) == clear.sum() < len(clear)


def test_counts_give_the_parts_that_need_only_counts(folder, speeches):
    made, counts = report.make(folder / "list.tsv", format="counts"), words.count(speeches)
    assert made.tables["corpora"].tokens.item() == counts.sum() and "trajectory" not in made.tables
    bare = report.make(counts.reset_index(drop=True))
    assert bare.tables["prediction"].types.equals(made.tables["prediction"].types)
    assert "words" not in bare.tables and 'id="prediction"' in bare.html


@pytest.mark.slow
def test_scripts_and_lists_that_cannot_be_compared(speeches):
    sources = {
        "en": speeches[:99],
        "zh": invented(0x4E00, 500, 0, ""),
        "list": words.count(speeches),
    }
    made = report.make(sources, merges=50)
    assert list(made.tables["corpora"].rule) == ["words", "unicode", "as listed"]
    assert "not comparable" in " ".join(made.summary) and "differences" not in made.tables


@pytest.mark.slow
def test_tokenisers_are_scored_on_held_out_text_and_never_for_what_they_lose(tmp_path, speeches):
    paths = [tmp_path / side / "tokenizer.json" for side in ("letters", "<b>none")]
    for path, alphabet in zip(paths, ("".join(speeches), "e"), strict=True):
        known = {token: i for i, token in enumerate(["[UNK]", *sorted(set(alphabet))])}
        path.parent.mkdir()
        Tokenizer(models.BPE(known, [], unk_token="[UNK]")).save(str(path))
    sources = {"en": speeches[:150], "he": invented(0x5D0, 27, 0)}
    made = report.make(sources, merges=50, tokenizers=[path.parent for path in paths])
    scores = made.tables["tokenisers"].set_index(["tokeniser", "corpus", "scored_on"])
    letters, lossy = scores.loc["letters"], scores.loc["<b>none"]
    assert list(letters.index) == [("en", "en"), ("en", "he"), ("he", "he")]
    assert letters.characters_per_token.iloc[0] == 1 and list(letters.unknown) == [0, 1, 1]
    assert lossy.bytes_per_token.isna().all() and "<b>none" not in made.html
    advice = made.tables["recommendation"]
    assert len(advice) == 2 and advice["size"].between(advice.low, advice.high).all()


def test_a_column_in_memory_may_have_gaps():
    (docs,) = _inputs.read(_inputs.named(pd.Series(["a", None, np.nan, " "])), None, None, 0, {})
    assert docs == ["a"] and docs.notes == ["3 empty row(s) passed over"]


def test_files_of_one_name_are_told_apart(tmp_path):
    for side in ("human", "model"):
        (tmp_path / side).mkdir()
        (tmp_path / side / "a.txt").write_text(side)
    paths = [tmp_path / side / "a.txt" for side in ("human", "model", "model")]
    names = [docs.name for docs in _inputs.read(_inputs.named(paths), None, None, 0, {})]
    assert names == ["human/a.txt", "model/a.txt", "model/a.txt (3)"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("table.csv", "unclear which column.*--column.*--no-header"),
        ("table.csv --column speech --by sort", "--by sort must name.*'kind'"),
        ("table.csv --column speech --by id", "--by id has 601 values"),
        ("plain.txt --by kind", "--by kind needs a table"),
        ("table.csv plain.txt --by kind", "--by takes one table"),
        ("plain.txt missing.txt", "No file or folder matches 'missing.txt'"),
        ("old.txt", "--encoding cp1252"),
        ("train.en", "--format txt"),
        ("list.tsv", "--format counts"),
        ("list.tsv --format count", "--format 'count'. Did you mean 'counts'"),
        ("plain.txt --format counts", "--format spectrum"),
        ("plain.txt --unit paragraf", "--unit 'paragraf'. Did you mean 'paragraph'"),
        ("plain.txt --rule word", "--rule 'word'"),
        ("plain.txt --boundary no", "--boundary 'no'"),
        ("plain.txt --limit 0", "--limit must"),
        ("plain.txt --limit 2", "too small to fit"),
        ("plain.txt --bpe-characters 5", "--bpe-characters must"),
        ("plain.txt --tokenizer missing.json", "Could not open the tokeniser"),
        ("plain.txt -o plain.txt", "--output plain.txt must name a file that ends in .html"),
        ("plain.txt --export plain.txt/tables", "--export plain.txt/tables needs a folder"),
        (". --export tables", "--export would write into the source"),
    ],
)
def test_a_mistake_is_one_line_that_names_its_flag(folder, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(folder)
    before = sorted(folder.iterdir())
    assert cli.main(["report", *arguments.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert re.search(message, line) and sorted(folder.iterdir()) == before


def test_a_bad_flag_is_one_line_too(capsys):
    with pytest.raises(SystemExit):
        cli.main(["report", "sotu", "--limit", "many"])
    assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize(
    "sources", [[], pd.DataFrame({"text": ["a"]}), {"a": ["b", 1]}, {"a": ["\ud83d"]}, 7]
)
def test_what_is_not_a_source(sources):
    with pytest.raises(InputError):
        report.make(sources)


@pytest.mark.slow
def test_exported_text_is_not_a_formula(awkward):
    made, folder = awkward
    assert "=1+1" in set(made.tables["words"].word)
    assert ",'=1+1," in (folder / "words.csv").read_text(encoding="utf-8")


AUDIT = """() => {
  const light = colour => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map(v => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const paper = node => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour == "rgba(0, 0, 0, 0)" ? paper(node.parentElement) : colour;
  };
  const texts = [...document.querySelectorAll("main *")].filter(node => node.checkVisibility() &&
    [...node.childNodes].some(child => child.nodeType == 3 && child.data.trim()));
  const contrast = node => {
    const style = getComputedStyle(node);
    const ratio = light(node.closest("svg") ? style.fill : style.color) / light(paper(node));
    return Math.max(ratio, 1 / ratio);
  };
  const ids = [...document.querySelectorAll("[id]")].map(node => node.id);
  const boxes = texts.map(node => node.getBoundingClientRect());
  return {
    contrast: Math.min(...texts.map(contrast)),
    paper: light(paper(document.body)),
    left: Math.min(...boxes.map(box => box.left)),
    right: Math.max(document.documentElement.scrollWidth, ...boxes.map(box => box.right)),
    smallest: Math.min(...boxes.map(box => box.height)),
    repeated: ids.length - new Set(ids).size,
    active: document.querySelectorAll("script, img, iframe, link").length,
  };
}"""


@pytest.mark.parametrize(
    ("theme", "width"), [("light", 390), ("dark", 390), ("light", 820), ("dark", 1280)]
)
@pytest.mark.slow
def test_the_page_in_a_browser(browser, awkward, theme, width):
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=theme)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(address := (awkward[1] / "a.html").as_uri())
    found = page.evaluate(AUDIT)
    assert requests == [address] and errors == [] and found["active"] == found["repeated"] == 0
    assert found["contrast"] >= 4.5 and (found["paper"] < 0.2) == (theme == "dark")
    assert found["left"] >= 0 and found["right"] <= width and found["smallest"] >= 11
    assert page.locator(".legend").first.locator("bdi").all_inner_texts()[0] == HOSTILE
    assert all(row.locator("th bdi").count() for row in page.locator("tbody tr:first-child").all())
    links = [link.get_attribute("href") for link in page.locator("nav a").all()]
    assert len(links) > 5 and all(page.locator(link).count() == 1 for link in links)
    # Right-to-left words stay in their order of frequency, each before its own count.
    places = page.locator(".note .words").nth(1).locator("bdi, small").all()[:4]
    lefts = [place.bounding_box()["x"] for place in places]
    assert lefts == sorted(lefts) and places[0].evaluate("node => node.matches(':dir(rtl)')")
    page.emulate_media(media="print")
    printed = page.evaluate(AUDIT)
    assert printed["paper"] > 0.9 and printed["contrast"] >= 4.5
    page.close()
