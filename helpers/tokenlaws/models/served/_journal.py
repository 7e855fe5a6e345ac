"""A server's replies, each stored as it arrives, so that none is paid for twice.

Each is one line of JSON, with its format and a checksum. A line that a kill cut short, or that has
been damaged, is passed over, and its request is made again.
"""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import filelock

from tokenlaws.models.served import _reply
from tokenlaws.models.served._reply import Json, Reply
from tokenlaws.support import cache, stored

_STATES_OF_FORMAT_1 = {"end_of_text": _reply.COMPLETE, "refusal": _reply.REFUSED}


class Journal:
    """What one model at one address has answered, under the digest of each request's name."""

    def __init__(self, server: str, model: str) -> None:
        self.path = cache.folder("replies") / f"{cache.key(server, model)}.jsonl"
        self.has_format_1 = False
        self._known: dict[str, Any] = {}
        self._lock = threading.Lock()
        self._read()

    def _read(self) -> None:
        with suppress(FileNotFoundError), self.path.open("rb") as lines:
            for line in lines:
                with suppress(json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
                    entry = json.loads(line)
                    stored.check_format(self.path, entry["format"])
                    if entry["checksum"] == cache.key(entry["request"], entry["reply"]):
                        self._known[entry["request"]] = entry["reply"]
                        self.has_format_1 |= entry["format"] == 1

    @contextmanager
    def for_writing(self) -> Iterator[None]:
        """Wait until no other run is asking this model, and read what that run has added."""
        lock = filelock.FileLock(self.path.with_suffix(".lock"))
        with cache.writing(self.path):
            self.path.touch(0o600)
            try:
                lock.acquire(blocking=False)
            except filelock.Timeout:
                print("Waiting for another run that is asking the same model.", file=sys.stderr)
                lock.acquire()
        try:
            self._read()
            yield
        finally:
            lock.release()

    def get(self, name: object) -> Any:
        """The JSON that is stored under a name, or None."""
        return self._known.get(cache.key(name))

    def add(self, name: object, value: Any) -> Any:
        """Store some JSON under a name, and return it."""
        digest = cache.key(name)
        entry = {"format": stored.FORMAT, "request": digest, "reply": value}
        line = json.dumps(entry | {"checksum": cache.key(digest, value)})
        with self._lock, self.path.open("ab", buffering=0) as file:
            file.write(f"\n{line}".encode())  # the break comes first, to end any line cut short
            self._known[digest] = value
        return value

    def reply(self, name: Json) -> Reply | None:
        """The stored reply to a request, of either format."""
        entry = self.get(name)
        if entry is None:
            return None
        if "state" in entry:
            return Reply(**entry)
        # Format 1 took a failed reply for a complete one. Only an empty one can be told now.
        if entry["ending"] == "end_of_text" and not entry["text"]:
            return None
        state = _STATES_OF_FORMAT_1.get(entry["ending"], _reply.CUT_OFF)
        reply = Reply(state, entry["text"], entry["tokens"], entry["reasoned"], request=name)
        answered_chat = "messages" in name and state != _reply.REFUSED
        return _reply.without_reasoning(reply) if answered_chat else reply
