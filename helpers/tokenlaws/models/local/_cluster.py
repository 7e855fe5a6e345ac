"""Make shards on the workers of a Dask cluster."""

import os
import time
import warnings
from collections.abc import Iterator
from itertools import islice

from tokenlaws.models import _device
from tokenlaws.models.local import _shards
from tokenlaws.models.local._settings import Shard
from tokenlaws.support import extras
from tokenlaws.support.errors import InputError

with extras.explained():
    from distributed import Client, Future


def connect(scheduler: str) -> Client:
    """A client of the scheduler at this address, which the caller closes."""
    try:
        return Client(scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). Check the address, or leave "
            "it out to generate on this machine."
        ) from None


def _first_done(client: Client, futures: list[Future]) -> Future:
    """Wait for any of ``futures``. With no worker, say so, and in the end give up."""
    patience = float(os.environ.get("TOKENLAWS_WORKER_WAIT") or 1800)
    ticks = 0  # tenths of a second without a worker
    while not any(future.done() for future in futures):
        time.sleep(0.1)
        ticks = 0 if client.nthreads() else ticks + 1
        if ticks == 50:
            message = f"The Dask scheduler has no worker. Waiting up to {patience:g} s for one."
            warnings.warn(message, stacklevel=4)
        if ticks > 10 * patience:
            raise TimeoutError(
                f"The Dask scheduler has had no worker for {patience:g} s. Start some, or raise "
                "TOKENLAWS_WORKER_WAIT, and call again. Finished shards are kept."
            )
    return max(futures, key=Future.done)


def precision(client: Client) -> str:
    """What ``auto`` means on the workers."""
    return _first_done(client, [client.submit(_device.precision, pure=False)]).result()


def make(client: Client, shards: Iterator[Shard]) -> Iterator[Shard]:
    """The finished shards, in any order. They come back to this process, so no disk is shared."""
    futures: list[Future] = []
    while True:
        # Two shards a worker keep it busy, without reading the whole corpus into memory.
        room = 2 * max(1, len(client.nthreads())) - len(futures)
        for shard in islice(shards, max(0, room)):
            futures.append(client.submit(_shards.make, shard, pure=False))
        if not futures:
            return
        future = _first_done(client, futures)
        try:
            yield future.result(timeout=60)
            futures.remove(future)
        except TimeoutError:
            # Unless the work itself failed, its worker died and it is being made again.
            if future.status == "error":
                raise
