"""Records from a data set on the Hugging Face Hub."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from tokenlaws.corpora import _records
from tokenlaws.corpora._options import Options, Row
from tokenlaws.support.errors import InputError


def _media(feature: Any) -> Iterator[Any]:
    """The features, at any depth, that would be decoded as pictures, sound or the like."""
    if isinstance(feature, dict | list):
        for inner in feature.values() if isinstance(feature, dict) else feature:
            yield from _media(inner)
    elif hasattr(feature, "feature"):
        yield from _media(feature.feature)
    elif getattr(feature, "decode", False) and type(feature).__name__ != "Json":
        yield feature


def _undecoded(rows: Any) -> Any:
    """The library's own ``decode(False)`` would also leave nested JSON as strings."""
    features = deepcopy(dict(rows.features or {}))
    media = list(_media(features))
    for feature in media:
        feature.decode = False
    return rows.cast(type(rows.features)(features)) if media else rows


def read(
    hub_id: str, config: str | None, splits: tuple[str, ...], streamed: bool, options: Options
) -> Iterator[Row]:
    """The rows of each split in turn."""
    import datasets

    try:
        for split in splits:
            rows = datasets.load_dataset(hub_id, config, split=split, streaming=streamed)
            classes = {
                name: feature.names
                for name, feature in (rows.features or {}).items()
                if isinstance(feature, datasets.ClassLabel)
            }
            placed = ((f"row {i}", row) for i, row in enumerate(_undecoded(rows), 1))
            yield from _records.documents(placed, options, classes)
    except InputError as error:
        raise InputError(f"{hub_id}: {error}") from None
    except Exception as error:  # datasets, its HTTP client and pyarrow share no base class
        raise InputError(
            f"Could not load {hub_id!r} from the Hugging Face Hub ({type(error).__name__}: "
            f"{' '.join(str(error).split())[:300]}). Check the id, split, config and your "
            "connection. Without a connection, use corpus='sotu', a file, or set TOKENLAWS_DATA to "
            "a folder that has NAME/*.parquet."
        ) from None
