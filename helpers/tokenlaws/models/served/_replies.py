"""Collect a reply for every document: from the journal if it is there, and else from the server."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tokenlaws.models._decoding import Decoding
from tokenlaws.models.served import _check
from tokenlaws.models.served._client import Client
from tokenlaws.models.served._journal import Journal
from tokenlaws.models.served._reply import FAILED, Json, Reply
from tokenlaws.models.served._requests import NAME_FORM, Prompt, Settings
from tokenlaws.support import progress
from tokenlaws.support.errors import InputError, option

_ENOUGH_TO_STOP = 5
_PROBE_SECONDS = 60


def find(journal: Journal, settings: Settings, prompt: Prompt, decoding: Decoding) -> Reply | None:
    """A stored reply. One that is only reasoning counts if it had the largest budget."""
    for budget in prompt.budgets:
        reply = journal.reply(settings.request(prompt, decoding, NAME_FORM, budget))
        if reply and not reply.only_reasoning:
            break
    return reply


@dataclass
class Collector:
    """Asks one model for the replies that are missing. ``check`` is what its server needs."""

    settings: Settings
    client: Client
    journal: Journal
    check: _check.Check

    def collect(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Reply]:
        """Every prompt's reply. Stops as soon as most of the replies so far are useless."""
        replies = {one: find(self.journal, self.settings, one, decoding) for one in prompts}
        stops = Counter(reply.stop for reply in replies.values() if reply)
        missing = [prompt for prompt in prompts if not replies[prompt]]

        def fetch(prompt: Prompt) -> None:
            replies[prompt] = reply = self._fetch(prompt, decoding)
            bar.update()
            stops[reply.stop] += 1
            _stop_if_useless(stops, reply.error)

        _stop_if_useless(stops)
        with progress.bar("Asking", total=len(missing), unit="reply") as bar:
            self.client.each(fetch, missing)
        return [replies[prompt] for prompt in prompts]  # type: ignore[misc]

    def _fetch(self, prompt: Prompt, decoding: Decoding) -> Reply:
        """A reply. Once the model is seen to reason, every request has the largest budget."""
        for budget in prompt.budgets[-1:] if self.check.reasons else prompt.budgets:
            name = self.settings.request(prompt, decoding, NAME_FORM, budget)
            request = self.settings.request(prompt, decoding, self.check.form, budget)
            reply = self.journal.reply(name) or self._ask(name, request, decoding)
            self.check.reasons |= reply.reasoned
            if not reply.only_reasoning:
                break
        return reply

    def _ask(self, name: Json, request: Json, decoding: Decoding) -> Reply:
        reply = self.client.ask(request)
        if reply.error:
            # The document is at fault only if a request without it is answered.
            probe = _check.probe(self.settings, decoding, self.check.form)
            self.client.require(self.client.ask(probe, _PROBE_SECONDS))
        else:
            self._check_model(reply.answer)
        if reply.state != FAILED:
            self.journal.add(name, reply.kept())
        return reply

    def _check_model(self, answer: Json) -> None:
        """Stop unless this model gave the first reply under this seed and instruction."""
        name = ["model", self.settings.seed, self.settings.instruction]
        now = [answer.get("model"), answer.get("system_fingerprint")]
        before = self.journal.get(name) or self.journal.add(name, now)
        if now[0] != before[0] or (self.check.one_fingerprint and now != before):
            raise InputError(
                f"The model behind this name has changed, from {before} to {now}, and their "
                f"replies must not be mixed. To start afresh, give another {option('seed')}."
            )


def _stop_if_useless(stops: Counter[str], error: str = "") -> None:
    half = max(stops.total() / 2, _ENOUGH_TO_STOP - 1)
    if stops["reasoning"] > half:
        raise InputError(
            "Most replies are empty, because the model spent all of its tokens on reasoning. Raise "
            f"{option('max_tokens')}, or turn reasoning off with {option('extra_body')}."
        )
    if stops[FAILED] > half:
        raise InputError(f"Most requests failed. {error}")
