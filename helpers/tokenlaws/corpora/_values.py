"""The documents in one stored value: a string, a text in pieces, or a conversation."""

from typing import Any

from tokenlaws.corpora._columns import NoText, is_missing
from tokenlaws.corpora._options import Options

_ROLES = {"gpt": "assistant", "model": "assistant", "bot": "assistant", "human": "user"}
_SAID = ("content", "value", "parts", "text")


def is_chat(value: object) -> bool:
    """Whether this is a list of turns, each of which names who spoke."""
    return isinstance(value, list) and all(
        isinstance(turn, dict) and ("role" in turn or "from" in turn) for turn in value
    )


def _role(name: object) -> str:
    return _ROLES.get(str(name).casefold(), str(name).casefold())


def is_one_chat(items: list[Any]) -> bool:
    """Whether a file's items are turns, and not records that happen to have a role or a sender."""
    roles = (_role(item.get("role") or item.get("from")) for item in items)
    return is_chat(items) and "assistant" in roles


def is_in_pieces(value: object) -> bool:
    """Whether this is one text, cut where its style changes: strings, and objects with a type."""
    if not isinstance(value, list):
        return False
    styled = [part for part in value if not isinstance(part, str)]
    return bool(styled) and all(
        isinstance(part, dict) and isinstance(part.get("text"), str) and "type" in part
        for part in styled
    )


def _joined(parts: list[Any]) -> str:
    """Strings and styled pieces run on. Objects alone are blocks, some perhaps without text."""
    runs_on = is_in_pieces(parts) and any(isinstance(part, str) for part in parts)
    pieces = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return ("" if runs_on else "\n").join(piece for piece in pieces if isinstance(piece, str))


def texts(value: Any, where: str, options: Options) -> list[str]:
    """A stored value as documents. Missing means empty; other types are not guessed at."""
    if isinstance(value, str) or is_missing(value):
        return [value if isinstance(value, str) else ""]
    if is_chat(value):
        return _turns(value, where, options) if value else [""]
    if is_in_pieces(value):
        options.tally("text(s) joined from pieces")
        return [_joined(value)]
    raise NoText(
        f"{where} holds {type(value).__name__}, not text.",
        "Store it as a string, or name another column with column=....",
    )


def _turns(chat: list[dict[str, Any]], where: str, options: Options) -> list[str]:
    wanted, found = _role(options.role or "assistant"), []
    options.note(f"one document per {'' if wanted == 'all' else f'{wanted} '}turn")
    for turn in chat:
        role = _role(turn.get("role") or turn.get("from"))
        said = next(filter(None, map(turn.get, _SAID)), None)
        if wanted not in (role, "all"):
            options.tally(f"{role[:20]} turn(s) passed over; role={role[:20]!r} reads them")
        else:
            found += [_joined(said)] if isinstance(said, list) else texts(said, where, options)
    return found
