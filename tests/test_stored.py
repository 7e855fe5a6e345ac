"""The check that every stored file goes through."""

import hashlib
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tokenlaws import InputError
from tokenlaws.support import stored

TABLE = stored.seal(pa.table({"nats": [0.1, 1 / 3]}), {"seconds": 2.5})


def test_a_table_is_made_once_and_again_when_deleted(tmp_path):
    path, made = tmp_path / "table.parquet", []
    for delete in (False, True, False):
        table = stored.cached(path, lambda: made.append(1) or TABLE)
        assert table["nats"].to_pylist() == [0.1, 1 / 3]
        assert stored.about(table) == {"format": 2, "seconds": 2.5}
        if delete:
            path.unlink()
    assert len(made) == 2


@pytest.mark.parametrize(
    ("values", "metadata", "message"),
    [
        ([0.2, 1 / 3], {}, "is damaged (it does not match its checksum)"),
        ([0.1, 1 / 3], {b"tokenlaws": b'{"format": 2, "seconds": 3.5}'}, "is damaged"),
        ([0.1, 1 / 3], {b"tokenlaws": b'{"format": 1, "seconds": 2.5}'}, "is damaged"),
        ([0.1, 1 / 3], {b"tokenlaws": b'{"format": 3}'}, "was written by a newer tokenlaws"),
        ([0.1, 1 / 3], None, "is damaged"),
    ],
)
def test_a_changed_table_is_named(tmp_path, values, metadata, message):
    notes = None if metadata is None else TABLE.schema.metadata | metadata
    pq.write_table(pa.table({"nats": values}, metadata=notes), path := tmp_path / "table.parquet")
    with pytest.raises(InputError, match=re.escape(f"{path} {message}")):
        stored.read(path)


def test_only_format_1_may_lack_a_checksum(tmp_path):
    stored.verify(tmp_path, 2, hashlib.sha256(b"abc").hexdigest(), [b"a", b"bc"])
    stored.verify(tmp_path, 1, None, [b"abc"])
    with pytest.raises(InputError, match="is damaged"):
        stored.verify(tmp_path, 2, None, [b"abc"])
