"""The findings on the front page and in the README: each chapter's passage ``headline``."""

import re
import textwrap
from pathlib import Path

from tokenlaws_book import paths, records, text


def markdown(folder: str) -> str:
    """A numbered list, with links to the notebooks in ``folder``."""
    chapters = [script.stem for script in paths.chapters(paths.sources())]
    items: list[str] = []
    for chapter in chapters:
        if section := text.of(chapter).get("headline"):
            finding = " ".join(section.fill("Body", run=records.load(chapter)).split())
            lines = textwrap.fill(f"{len(items) + 1}. {finding}", 100, subsequent_indent="   ")
            items.append(f"{lines}\n   [Chapter {int(chapter[:2])}]({folder}/{chapter}.ipynb)")
    return "\n".join(items)


def readme(path: Path) -> str:
    """The README's text, with today's findings as its numbered list."""
    numbered_list = re.compile(r"(?ms)^1\. .*?(?=\n\n)")
    return numbered_list.sub(lambda _: markdown("notebooks"), path.read_text("utf-8"), count=1)
