"""Text as a row of pieces, of which few are distinct. Words and tokens are both found that way."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numpy as np
import pyarrow as pa

from tokenlaws.support.counts import Ids, Integers

Item = TypeVar("Item")
Result = TypeVar("Result")


def ahead(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, most: int
) -> Iterator[Result]:
    """Each item's result, in order, while threads work on the ``most`` that follow.

    The items are drawn in the caller's thread, and no sooner than that, so a stream stays one.
    """
    waiting: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > most:
                yield waiting.popleft().result()
        yield from map(Future.result, waiting)


def between(text: bytes | np.ndarray, offsets: Integers) -> pa.Array:
    """The bytes from each offset to the next, without a copy of them."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)


def spelt_out(
    pieces: pa.DictionaryArray, spellings: pa.Array, edges: Integers
) -> tuple[Ids, Integers]:
    """The ids of all the pieces in order, and how many of them lie between each two ``edges``.

    ``spellings`` has a list of ids for each distinct piece. An edge is the position of a piece.
    """
    lists = spellings.take(pieces.indices)
    return lists.flatten().to_numpy(), np.diff(lists.offsets.to_numpy()[edges])
