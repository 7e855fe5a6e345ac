"""Make shards on the workers of a Dask cluster."""

import os
import time
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from tokenlaws.models import _device
from tokenlaws.models.local import _shards
from tokenlaws.support import stored
from tokenlaws.support.errors import InputError

Job = tuple[int, list[str], Path]  # a shard's number, documents and file
WARN_SECONDS, FETCH_SECONDS = 5.0, 60.0
WAIT_SECONDS = 1800  # unless TOKENLAWS_WORKER_WAIT says otherwise


def connect(scheduler: str) -> Any:
    try:
        import distributed

        return distributed.Client(scheduler, set_as_default=False)
    except ImportError:
        raise InputError(
            "A scheduler needs Dask. Install tokenlaws with its 'dask' extra."
        ) from None
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). Check the address, or leave "
            "it out to generate on this machine."
        ) from None


def _finished(client: Any, futures: list[Any]) -> list[Any]:
    """Wait for any of ``futures``. With no worker, say so, and in the end give up."""
    setting = os.environ.get("TOKENLAWS_WORKER_WAIT") or str(WAIT_SECONDS)
    if not setting.isdecimal():
        raise InputError(f"TOKENLAWS_WORKER_WAIT must be whole seconds, not {setting!r}.")
    seen, warned = time.monotonic(), False
    while not (done := [future for future in futures if future.done()]):
        time.sleep(0.2)
        if client.nthreads():
            seen, warned = time.monotonic(), False
        elif time.monotonic() - seen > int(setting):
            raise TimeoutError(
                f"The Dask scheduler has had no worker for {setting} s. Start some, or raise "
                "TOKENLAWS_WORKER_WAIT, and call again. Finished shards are kept."
            )
        elif not warned and time.monotonic() - seen > WARN_SECONDS:
            warned = True
            message = f"The Dask scheduler has no worker. Waiting up to {setting} s for one."
            warnings.warn(message, stacklevel=4)
    return done


def precision(client: Any) -> str:
    """What ``auto`` means on the workers."""
    return _finished(client, [client.submit(_device.precision, pure=False)]).pop().result()


def run(client: Any, settings: _shards.Settings, jobs: Iterator[Job], bar: Any) -> None:
    """Workers return tables and this process writes them, so no shared disk is needed."""
    targets: dict[Any, Path] = {}
    while True:
        # Two shards a worker keep it busy, without reading the whole corpus into memory.
        room = 2 * max(1, len(client.nthreads())) - len(targets)
        for index, part, path in islice(jobs, max(0, room)):
            targets[client.submit(_shards.make, settings, index, part, pure=False)] = path
        if not targets:
            return
        for future in _finished(client, list(targets)):
            try:
                shard = future.result(timeout=FETCH_SECONDS)
            except TimeoutError:
                if future.status == "error":
                    raise
                continue  # its worker died before handing it over, so it is being made again
            stored.write(shard, targets.pop(future))
            bar.update(len(shard))
            future.release()
