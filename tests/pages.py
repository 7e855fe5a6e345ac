"""What the report's page must satisfy in a browser, and awkward text to put on it."""

import numpy as np

HOSTILE = "<script>alert(1)</script><img/src=x> $x$ {{7*7}} =1+1 \\(y\\)"


def invented(first, letters, seed, space=" "):
    """Documents of Zipfian words, spelt in the script that starts at the code point ``first``."""
    draws = np.random.default_rng(seed)
    known = ["".join(map(chr, first + draws.integers(letters, size=3))) for _ in range(900)]
    return [space.join(known[i % 900] for i in doc) for doc in draws.zipf(1.3, (150, 30))]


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
  const boxes = texts.map(node => (node.closest(".wide") ?? node).getBoundingClientRect());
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


def audited(browser, path, theme, width):
    """Open a page, and check that it is legible, fits its screen, and loads and runs nothing."""
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=theme)
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(path.as_uri())
    found = page.evaluate(AUDIT)
    assert requests == [path.as_uri()] and errors == []
    assert found["active"] == found["repeated"] == 0
    assert found["contrast"] >= 4.5 and (found["paper"] < 0.2) == (theme == "dark")
    assert found["left"] >= 0 and found["right"] <= width and found["smallest"] >= 11
    page.emulate_media(media="print")
    printed = page.evaluate(AUDIT)
    assert printed["paper"] > 0.9 and printed["contrast"] >= 4.5
    hidden = "nodes => nodes.some(n => !n.checkVisibility() || n.scrollHeight > n.clientHeight + 1)"
    assert not page.locator("table, blockquote").evaluate_all(hidden)
    page.emulate_media(media="screen")
    return page
