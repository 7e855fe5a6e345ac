"""Documents that know where they came from: as a list, or one at a time."""

import hashlib
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from tokenlaws import cleaning
from tokenlaws.corpora import _offers
from tokenlaws.corpora._options import Options, Row
from tokenlaws.corpora._sources import Source
from tokenlaws.support.errors import InputError
from tokenlaws.support.flags import verbatim


def _stored(doc: str) -> bytes:
    return doc.encode() + b"\xff"  # a byte that UTF-8 never uses


class Documents:
    """A source's first ``limit`` rows that hold text, in composed form. ``count`` is those read."""

    def __init__(self, source: Source, options: Options, limit: int | None = None) -> None:
        self.source, self.options, self.limit, self.count = source, options, limit, 0

    def __iter__(self) -> Iterator[Row]:
        name, empty = self.source.name, 0
        for text, label in self.source.rows:
            if self.options.strip_html and (plain := cleaning.strip_html(text)) != text:
                self.options.tally("document(s) had HTML removed")
                text = plain.strip()
            if self.options.clean:
                text, left_out = cleaning.clean(text)
                for kind, number in left_out.items():
                    self.options.tally(f"{kind} left out", number)
            if not text or text.isspace():
                empty += 1
                continue
            if not (text.isascii() and label.isascii()):
                text, label = (normalize("NFC", self.options.mended(x)) for x in (text, label))
            self.count += 1
            yield text, label
            if self.count == self.limit:
                break
        if not self.count:
            passed = [note for note in self.options.notes if "passed over" in note or "=" in note]
            why = f" ({'; '.join(passed)})" if passed else ""
            advice = _offers.advice(self.options.sample) or "Choose another corpus."
            raise InputError(f"{verbatim(name)} is empty: it holds no text{why}. {advice}")
        if self.options.role and not any(note.endswith(" turn") for note in self.options.notes):
            self.options.note("it holds no conversations, so the role chose nothing")
        self.options.tally("empty row(s) passed over", empty)


class Stream:
    """Documents read one at a time, once. ``label`` and ``fingerprint`` cover those read so far.

    Args:
        source: An opened source. Call :func:`stream`, which opens it and makes this.
        options: How to read it.
        limit: The most documents to read.

    Attributes:
        name: The corpus's short name.
        notes: What the reader has passed over or decided so far.
    """

    def __init__(self, source: Source, options: Options, limit: int | None = None) -> None:
        self.name, self.notes = source.name, options.notes
        self._rows = Documents(source, options, limit)
        self._digest = hashlib.sha256()

    def __iter__(self) -> Iterator[str]:
        if self._rows.count:
            raise InputError("A stream can be read once. Open it again, or use corpora.load.")
        for doc, _ in self._rows:
            self._digest.update(_stored(doc))
            yield doc

    @property
    def column(self) -> str | None:
        """The column or JMESPath expression that gave the text. None for plain text."""
        return self._rows.options.column_read

    @property
    def label(self) -> str:
        """The name, source and size, for a figure or a table."""
        return f"{self.name} ({self._rows.source.origin}; {self._rows.count:,} documents)"

    @property
    def fingerprint(self) -> str:
        """A digest of the documents, in order."""
        return self._digest.hexdigest()[:16]


class Corpus(list[str]):
    """A list of documents.

    Args:
        docs: The documents.

    Attributes:
        name: The corpus's short name.
        label: The name, source and size, for a figure or a table.
        notes: What the reader passed over or decided, such as empty rows.
        column: The column or JMESPath expression that gave the text. None for plain text.
        origin: The source and size, without the name. The default is the label.
    """

    def __init__(
        self,
        docs: Iterable[str],
        name: str,
        label: str,
        notes: list[str],
        column: str | None = None,
        origin: str | None = None,
    ) -> None:
        super().__init__(docs)
        self.origin = origin or label
        self.name, self.label, self.notes, self.column = name, label, notes, column

    def __repr__(self) -> str:
        return f"<Corpus {self.label}>"

    @property
    def fingerprint(self) -> str:
        """A digest of the documents that it holds at this moment, in order."""
        digest = hashlib.sha256()
        for doc in self:
            digest.update(_stored(doc))
        return digest.hexdigest()[:16]
