"""The four states of a reply, and how a server's answer is read into one of them."""

from dataclasses import dataclass, field, replace
from typing import Any

from tokenlaws import cleaning

Json = dict[str, Any]

COMPLETE = "complete"
"""The model ended its reply by itself."""
CUT_OFF = "cut off"
"""The reply reached its limit of tokens."""
REFUSED = "refused"
"""The model declined, or the server rejected the request. Asking again would not help."""
FAILED = "failed"
"""The server broke down. This is the only state that is not stored, and so is asked for again."""

# Gemini adds a cause, as in "content_filter: PROHIBITED_CONTENT", so only the start is compared.
_REFUSALS = ("content_filter", "refusal")
_FAILURES = ("error", "abort", "insufficient_system_resource")
_LIMITS = ("length", "model_length")
_STOPS = {COMPLETE: "end_of_text", CUT_OFF: "budget", REFUSED: "refusal", FAILED: "failed"}


@dataclass
class Reply:
    """What became of one request.

    Attributes:
        state: One of the four states.
        text: The reply, without any reasoning.
        tokens: How many tokens the server counted, if it said.
        reasoned: Whether the model reasoned first, openly or not.
        error: Why the server gave no reply, in its own words.
        request: The request as it was sent.
        reasoning: The reasoning that was shown. It is not stored.
        answer: The whole of the server's answer. It is not stored.
    """

    state: str
    text: str = ""
    tokens: int | None = None
    reasoned: bool = False
    error: str = ""
    request: Json = field(default_factory=dict)
    reasoning: str = ""
    answer: Json = field(default_factory=dict)

    @property
    def only_reasoning(self) -> bool:
        """Whether the budget was spent before the reply began, with or without a trace."""
        return self.state == CUT_OFF and not self.text

    @property
    def stop(self) -> str:
        """The state, as the column ``stop`` of generated text spells it."""
        return "reasoning" if self.only_reasoning else _STOPS[self.state]

    def kept(self) -> Json:
        """The fields that are stored."""
        return vars(self) | {"reasoning": "", "answer": {}}


def without_reasoning(reply: Reply) -> Reply:
    """Move any block of reasoning out of a chat's text. An empty reply at the limit hid some."""
    reply.text, block = cleaning.split_reasoning(reply.text)
    reply.reasoning += block
    reply.reasoned |= bool(reply.reasoning.strip())
    if not reply.text.strip() and (reply.reasoned or reply.state == CUT_OFF):
        return replace(reply, state=CUT_OFF, text="", reasoned=True)
    return reply


def _text(content: str | list[Json] | None, kind: str = "text") -> str:
    """The parts of one kind, where the content is a list. Mistral nests its ``thinking`` parts."""
    if isinstance(content, list):
        content = "".join(_text(part[kind]) for part in content if part["type"] == kind)
    elif kind != "text":
        return ""
    # A server that cuts an emoji in two sends half a character, which cannot be stored.
    return (content or "").encode(errors="replace").decode()


def parse(answer: Json, chat: bool) -> Reply:
    """Read an answer with the status 200. Raises the usual errors if it is not a completion."""
    if answer.get("error"):  # OpenRouter reports a provider's breakdown in this way
        return Reply(FAILED, error=str(answer["error"]))
    choice = answer["choices"][0]
    finish = str(choice.get("finish_reason"))
    if finish in _FAILURES:
        return Reply(FAILED, error=f"finish_reason is {finish}")
    if finish.startswith(_REFUSALS):
        return Reply(REFUSED)
    message = choice["message"] if chat else {"content": choice["text"]}
    if message.get("refusal"):
        return Reply(REFUSED)
    content = message.get("content")
    reasoning = _text(message.get("reasoning") or message.get("reasoning_content"))
    usage = answer.get("usage") or {}
    hidden_tokens = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    reply = Reply(
        CUT_OFF if finish in _LIMITS else COMPLETE,
        _text(content),
        usage.get("completion_tokens"),
        bool(hidden_tokens),
        reasoning=reasoning + _text(content, "thinking"),
    )
    return without_reasoning(reply) if chat else reply
