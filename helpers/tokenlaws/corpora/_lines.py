"""Open a file, compressed or not, and read its text without letting one document fill memory."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import zstandard

from tokenlaws.corpora._options import Options
from tokenlaws.support.errors import InputError
from tokenlaws.support.flags import verbatim


class _Zstandard(io.RawIOBase):
    """The package's own reader takes a truncated file for whole, and Arrow's refuses ``--long``."""

    def __init__(self, path: Path) -> None:
        self._pieces, self._left = self._unpack(path), memoryview(b"")

    @staticmethod
    def _unpack(path: Path) -> Generator[bytes, None, None]:
        frames, frame = zstandard.ZstdDecompressor(max_window_size=2**31), None
        with path.open("rb") as file:
            rest = b""
            while packed := rest or file.read(1024):  # which unpack to 32 MB at most
                frame = frame or frames.decompressobj()
                try:
                    yield frame.decompress(packed)
                except zstandard.ZstdError as error:
                    raise OSError(error) from None
                rest, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
        if frame:
            raise EOFError("the compressed data ends early")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(filter(None, self._pieces), b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size

    def close(self) -> None:
        self._pieces.close()
        super().close()


COMPRESSION: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: io.BufferedReader(_Zstandard(path)),
}
LONG = 20_000_000
"""A document of more characters is read on only once its file is known to be within the limit."""


def stored(path: Path) -> IO[bytes]:
    """A file's bytes, beneath any compression. Many tools call plain Parquet ``.parquet.gz``."""
    if path.suffix.lower() in COMPRESSION:
        with path.open("rb") as file:
            if file.read(4) == b"PAR1":
                return io.FileIO(path)
    return COMPRESSION.get(path.suffix.lower(), io.FileIO)(path)


@contextmanager
def named_errors(path: Path, options: Options) -> Iterator[None]:
    """Turn any failure to read into an ``InputError`` that names the file."""
    try:
        yield
    except UnicodeError:
        raise InputError(
            f"{verbatim(path)} is not {options.encoding} text. Name its encoding, such as "
            "encoding='cp1252' or encoding='utf-16'."
        ) from None
    except RecursionError:
        raise InputError(f"{verbatim(path)} is nested too deeply to be read.") from None
    except InputError as error:
        raise InputError(f"{verbatim(path)}: {error}") from None
    except (OSError, EOFError, pa.ArrowException, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{verbatim(path)} cannot be read, or is damaged: {error}") from None


def too_long(options: Options) -> InputError:
    return InputError(
        f"it is over {options.most:,} characters, and more than {LONG:,} of them would have to be "
        "read as one piece: too much to hold in memory. Store it as one short document a line."
    )


class Lines:
    """A file's text. Each pass over it opens the file again.

    Attributes:
        held: The characters read since the caller last set this to 0, at a document's end.
    """

    def __init__(self, path: Path, options: Options) -> None:
        self.path, self.options, self.held = path, options, 0
        self._measured = False

    def _open(self) -> IO[str]:
        return io.TextIOWrapper(stored(self.path), self.options.encoding)

    def _measure(self) -> None:
        total = 0
        with self._open() as file:
            while not self._measured and (piece := file.read(2**18)):
                if (total := total + len(piece)) > self.options.most:
                    raise too_long(self.options)
        self._measured = True

    def __iter__(self) -> Iterator[str]:
        with self._open() as file:
            mark = "\ufeff"
            while line := file.readline(LONG + 1):
                self.held += len(line)
                if self.held > LONG:
                    self._measure()
                    line += "" if line.endswith("\n") else file.readline()
                yield line.removeprefix(mark)
                mark = ""

    def apart(self) -> Iterator[str]:
        """The lines, for a caller that joins none of them."""
        for line in self:
            self.held = 0
            yield line

    def whole(self) -> str:
        """All the text at once."""
        with self._open() as file:
            if len(text := file.read(LONG + 1)) > LONG:
                self._measure()
                text += file.read()
        return text.removeprefix("\ufeff")
