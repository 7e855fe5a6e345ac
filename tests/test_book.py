"""Build the whole book under the ci profile, and read it in a browser."""

import functools
import re
import subprocess
import sys
import threading
from collections import Counter
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urldefrag

import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tokenlaws_book import claims, records


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def tokenlaws(folder, *arguments):
    command = [sys.executable, "-c", "import sys, tokenlaws.cli as c; sys.exit(c.main())"]
    return subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    for arguments in (["copy"], ["build", "--profile", "ci"]):
        result = tokenlaws(folder, *arguments)
        assert result.returncode == 0, result.stderr
    return folder


@pytest.fixture(scope="module")
def pages(folder):
    site = folder / "_build/html"
    paths = [*site.glob("book/*.html"), *site.glob("notebooks/*.html")]
    return {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in paths}


@pytest.fixture(scope="module")
def visit(folder, browser):
    """Opens a page of the site in Chromium, and waits until it has been laid out."""
    handler = functools.partial(Quiet, directory=folder / "_build/html")
    page = browser.new_page()
    page.set_default_timeout(120_000)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def visit(name, width=1280):
            page.set_viewport_size({"width": width, "height": 800})
            page.goto("about:blank")
            page.goto(f"http://127.0.0.1:{server.server_port}/{name}")
            page.wait_for_selector("html[data-fitted]")
            return page

        yield visit
        server.shutdown()


def test_every_chapter_leaves_its_numbers(folder):
    table = records.collect(folder / "_build/executed")
    assert len(table) == len(list(folder.glob("notebooks/*.py"))) and set(table.profile) == {"ci"}
    for number, path in enumerate(sorted(folder.glob("_build/executed/*.ipynb")), start=1):
        run = records.read(path)
        assert run.numbers and ("torch" in run.about["versions"]) == (number in (4, 5, 6, 7, 10))


def test_internal_links_and_anchors_resolve(pages):
    for path, page in pages.items():
        links = [a["href"] for a in page.select("a[href]")] + [i["src"] for i in page.select("img")]
        for link in (link for link in links if ":" not in link):
            name, anchor = urldefrag(unquote(link))
            target = (path.parent / name).resolve() if name else path
            assert target.exists(), (path.name, link)
            assert not anchor or pages[target].find(id=anchor), (path.name, link)


def test_each_colab_link_names_a_committed_notebook(pages, root):
    repository = yaml.safe_load((root / "_config.yml").read_text())["repository"]
    owner = repository["url"].removeprefix("https://github.com/")
    start = f"https://colab.research.google.com/github/{owner}/blob/{repository['branch']}/"
    links = [a["href"] for page in pages.values() for a in page.select("a[href*='colab.research']")]
    assert {root / link.removeprefix(start) for link in links} == set(
        root.glob("notebooks/*.ipynb")
    )


def test_figures_have_alt_text_and_pages_have_no_debris(pages, folder):
    for path, page in pages.items():
        article = page.select_one("article")
        assert all(len(image["alt"].split()) > 5 for image in article.select("img")), path.name
        assert str(folder) not in str(page)
        assert not re.search(r"% fill: [a-z]|it/s\]|\bnan\b", article.text), path.name


def test_no_id_is_repeated(pages):
    for path, page in pages.items():
        ids = Counter(tag["id"] for tag in page.select("[id]"))
        assert [name for name, times in ids.items() if times > 1] == [], path.name


def test_each_scorecard_link_lands_on_its_own_recorded_figure(pages, folder):
    links = claims.table().link
    assert links.is_unique
    for name, anchor in map(urldefrag, links):
        caption = pages[folder / "_build/html" / name].find(id=anchor)
        assert caption["class"] == ["tl-caption"] and not caption.find_parent("details"), anchor
        assert caption.find_next_sibling()["class"] in (["tl-figure"], ["tl-table"]), anchor
        assert not caption.small.text.startswith("Live"), anchor


def test_tables_have_words_for_headings_and_no_caption_stands_twice(pages):
    for path, page in pages.items():
        headings = [cell.text for cell in page.select(".tl-table th")]
        assert [h for h in headings if re.search(r"_|^arm$|^unknown$|^eq\d", h)] == [], path.name
        captions = [c.b.text for c in page.select(".tl-caption") if not c.find_parent("details")]
        assert len(set(captions)) == len(captions), path.name


def test_the_api_page_gives_return_types_and_whole_sentences(pages, folder):
    page = pages[folder / "_build/html/book/api.html"]
    entry = page.find(id="tokenlaws.zipf.fit_ols").parent
    assert re.search(r"Return type:\s*LineFit", entry.text)
    # Napoleon reads "this: that" in a property's first line as a type and its description.
    assert [p.dt["id"] for p in page.select("dl.property") if "Type:" in p.dd.text] == []


def test_mathematics_renders_without_a_network(visit):
    page = visit("notebooks/02_entropy_derivation.html")
    expect(page.locator("div.math mjx-container").first).to_be_visible()
    expect(page.locator(".math:not(:has(mjx-container)), mjx-merror")).to_have_count(0)


def test_the_slider_moves(visit):
    slider = visit("notebooks/03_bpe_emergence.html").locator(".tl-slider")
    expect(slider.locator("output")).to_contain_text(re.compile(r"^0 merges, exponent"))
    before = slider.locator("svg").inner_html(), slider.locator("code").all_inner_texts()
    slider.locator("input").press("End")
    expect(slider.locator("output")).to_contain_text("50,000 merges")
    assert slider.locator("svg").inner_html() != before[0]
    assert set(slider.locator("code").all_inner_texts()) - set(before[1])


def test_a_search_lands_on_the_passage(visit):
    page = visit("search.html?q=Rényi")
    page.locator("#search-results a[href*='notebooks/']").first.click()
    page.wait_for_url("**/notebooks/**")
    page.wait_for_selector("html[data-fitted]")
    tops = page.locator("article .highlighted").evaluate_all(
        "words => words.map(word => word.getBoundingClientRect().top)"
    )
    assert any(0 < top < 800 for top in tops)


def test_a_figure_enlarges_on_a_phone(visit, pages):
    assert not any(page.select("article img:not(a > img)") for page in pages.values())
    page = visit("notebooks/01_zipf_primer.html", width=390)
    page.locator(".tl-figure").first.click()
    page.wait_for_url("**/*.png")
    assert page.locator("img").evaluate("image => image.naturalWidth") > 1000


@pytest.mark.parametrize(("width", "theme"), [(390, "dark"), (1280, "light")])
def test_every_page_is_legible_and_whole(visit, pages, width, theme):
    problems = {}
    for path in pages:
        page = visit(f"{path.parent.name}/{path.name}", width)
        page.add_style_tag(content="* { transition: none !important; animation: none !important }")
        page.evaluate("theme => { document.documentElement.dataset.theme = theme }", theme)
        page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
        page.evaluate("dispatchEvent(new Event('resize'))")
        found = page.evaluate(Path(__file__).with_name("reading.js").read_text())
        if found["faint"] or found["cut"]:
            problems[path.name] = found
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path.name
    assert not problems, problems


def test_the_legibility_check_can_fail(visit):
    page = visit("book/intro.html", 390)
    page.add_style_tag(content="article p { color: #ccc; width: 500px }")
    found = page.evaluate(Path(__file__).with_name("reading.js").read_text())
    assert found["faint"] and found["cut"]


def test_a_rebuild_runs_only_what_changed_and_a_failure_keeps_the_site(folder):
    page = folder / "_build/html/notebooks/02_entropy_derivation.html"
    before = page.read_bytes()
    with (folder / "notebooks/02_entropy_derivation.py").open("a") as script:
        script.write("\n# %% [markdown]\n# A new remark.\n")
    profile = folder / "notebooks/profiles/04_transformer_entropies.yaml"
    profile.write_text(re.sub(r"(?s)(\nci:.*?)limit", r"\1limt", profile.read_text(), count=1))
    result = tokenlaws(folder, "build", "--profile", "ci")
    states = [line.split()[-1] for line in result.stdout.splitlines()]
    assert states == ["unchanged", "running", "unchanged", "running"]
    assert result.returncode == 1 and page.read_bytes() == before
    assert re.search("04_transformer_entropies failed.*Did you mean 'limit'", result.stderr)


def test_copy_overwrites_nothing(folder):
    assert "exists, so nothing was copied" in tokenlaws(folder, "copy").stderr
