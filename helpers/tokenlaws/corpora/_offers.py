"""Find where nested records hold text, and say so with paths that can be pasted."""

import json
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

from tokenlaws.corpora import _values
from tokenlaws.corpora._options import Options
from tokenlaws.corpora._paths import Path

MOST_OFFERS = 6
_MOST_STRINGS, _MOST_ITEMS, _DEEPEST, _MOST_ROLES, _MOST_FIELDS = 20_000, 200, 20, 4, 20
_ITEMS, _VALUES = "[]", ".*[]"  # without its [], the library ends a * at the next name
_ROLE_KEYS = ("role", "sender", "from")
Steps = tuple[str, ...]
Role = tuple[int, str] | None
"""A filter on who spoke, after the number of steps that lead to the items which it tests."""


def _field(key: str) -> str:
    plain = re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII)
    return f".{key if plain else json.dumps(key, ensure_ascii=not key.isprintable())}"


def _is_keyed_by_id(value: dict[str, Any], nested: bool) -> bool:
    """Whether an object is a collection, whose keys mean nothing."""
    kinds = list(islice(value.values(), _MOST_ITEMS))
    if nested and len(kinds) > 2 and all(isinstance(item, dict) for item in kinds):
        return bool(set.intersection(*map(set, kinds)))
    ids = r"\d+|[\da-f-]{8,}" if len(value) <= _MOST_FIELDS else r".*\d.*"
    return nested and all(re.fullmatch(ids, key) for key in value)


def _role(value: dict[str, Any], steps: Steps) -> Role:
    start = max((i + 1 for i, step in enumerate(steps) if step in (_ITEMS, _VALUES)), default=0)
    named = [(_field(key), value.get(key)) for key in _ROLE_KEYS]
    if isinstance(author := value.get("author"), dict):
        named.append((".author.role", author.get("role")))
    for key, name in named:
        if isinstance(name, str) and re.fullmatch(r"[\w -]{1,30}", name):
            return start, f"[?{''.join([*steps[start:], key])[1:]}=='{name}']"
    return None


def _prose(value: Any, steps: Steps = (), role: Role = None) -> Iterator[tuple[Steps, Role, int]]:
    """The place and length of each string that could be several words."""
    if isinstance(value, str):
        if " " in value.strip() or not value.isascii():
            yield steps, role, len(value)
    elif len(steps) >= _DEEPEST:
        return
    elif _values.is_in_pieces(value) and any(isinstance(part, str) for part in value):
        yield steps, role, sum(map(len, _values.texts(value, "", Options(0))))
    elif isinstance(value, list):
        for item in value[:_MOST_ITEMS]:
            yield from _prose(item, (*steps, _ITEMS), role)
    elif isinstance(value, dict):
        role, by_id = _role(value, steps) or role, _is_keyed_by_id(value, bool(steps))
        for key, item in islice(value.items(), _MOST_ITEMS):
            if key not in _ROLE_KEYS:
                yield from _prose(item, (*steps, _VALUES if by_id else _field(key)), role)


def _sizes(records: list[Any]) -> dict[Steps, Counter[Role]]:
    found: dict[Steps, Counter[Role]] = defaultdict(Counter)
    for steps, role, size in islice((p for one in records for p in _prose(one)), _MOST_STRINGS):
        found[steps][role] += size
    return found


def _written(steps: Steps, role: Role = None) -> str:
    if role is None:
        return "".join(steps).removeprefix(".")
    start, test = role
    before = _written(steps[:start])
    if not start:
        before = "[@]"
    elif before.count(_ITEMS) == 1 and steps[start - 1] == _ITEMS:
        before = before.removesuffix(_ITEMS)
    else:
        before += " | "
    return before + test + "".join(steps[start:])


def outweighed(name: str, records: list[dict[str, Any]]) -> bool:
    """Whether some nested place holds over twice the text of the column ``name``."""
    own = [record.get(name) for record in records]
    if any(isinstance(value, list) for value in own):  # a conversation
        return False
    nested = (sizes.total() for steps, sizes in _sizes(records).items() if len(steps) > 1)
    return max(nested, default=0) > 2 * sum(len(text) for text in own if isinstance(text, str))


def advice(records: list[Any]) -> str:
    """A sentence that lists the paths with the most text, or "". Each was tried on the records."""
    records = [record for record in records if record]
    places = sorted(_sizes(records).items(), key=lambda place: -place[1].total())
    found = list(islice(_tried(places, records), MOST_OFFERS))
    return f"Text is at: {'; '.join(found)}." if found else ""


def _tried(places: list[tuple[Steps, Counter[Role]]], records: list[Any]) -> Iterator[str]:
    for steps, sizes in places:
        roles = [role for role, _ in sizes.most_common() if role]
        for role in [*(roles if 1 < len(roles) <= _MOST_ROLES else ()), None] if steps else ():
            path, trial = Path(_written(steps, role)), Options(0)
            texts = (text for record in records for text in path.texts(record, "", trial))
            if first := next(filter(str.strip, texts), None):
                flat = len(steps) == 1 and role is None and steps[0] != _ITEMS
                name = _column(path.expression, records) if flat else path.expression
                yield f"column={name!r} ({_opening(first)!r})"


def _column(field: str, records: list[Any]) -> str:
    """A field's own name; or a path to it, which passes over records of other kinds."""
    name = json.loads(field) if field.startswith('"') else field
    alike = all(
        isinstance(one, dict) and isinstance(one.get(name, 0), str | None) for one in records
    )
    return name if alike else f"@.{field}"


def _opening(text: str) -> str:
    text = " ".join(text[:200].split())
    first = textwrap.wrap(text, 30)[0]
    return first if first == text else f"{first}…"
