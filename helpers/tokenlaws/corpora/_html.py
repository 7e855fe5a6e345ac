"""The text of a document that holds HTML."""

from html.parser import HTMLParser

# These can stand inside a word. Any other tag ends one.
_INLINE = frozenset(
    ["a", "abbr", "b", "big", "cite", "code", "del", "em", "font", "i", "ins", "kbd", "mark"]
    + ["s", "small", "span", "strike", "strong", "sub", "sup", "tt", "u", "wbr"]
)


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self.hidden = tag in ("script", "style")

    def handle_endtag(self, tag: str) -> None:
        self.hidden = False
        if tag not in _INLINE and self.parts and not self.parts[-1][-1].isspace():
            self.parts.append(" ")

    def handle_data(self, data: str) -> None:
        if data and not self.hidden:
            self.parts.append(data)


def strip(text: str) -> str:
    """The text without tags, comments, scripts and styles, and with ``&amp;`` as ``&``."""
    if "<" not in text and "&" not in text:
        return text
    parser = _Text()
    # The parser raises on a "<![" that it does not know, and may drop a "<" that nothing closes.
    closed, end, rest = text.replace("<![", "<!_[").rpartition(">")
    parser.feed(closed + end + rest.replace("<!_[", "<![").replace("<", "&lt;"))
    parser.close()
    found = "".join(parser.parts)
    return text if found == text else found.strip()
