"""Six short requests that show what a server needs, before any document is paid for."""

import json
import re
from dataclasses import dataclass, field

from tokenlaws.models._decoding import Decoding
from tokenlaws.models.served._client import Client
from tokenlaws.models.served._journal import Journal
from tokenlaws.models.served._reply import Json
from tokenlaws.models.served._requests import NAME_FORM, Prompt, Settings, seed_for
from tokenlaws.support.errors import InputError, either, option

_TRIES = 3
_BUDGET = 32
_FIRST_WORDS = 8
_SAMPLE = {"generation_config": '{"do_sample": true, "top_k": 0}'}
# If the first request is rejected with one of these words, the field beside it is dropped.
_UNWANTED = {"max_completion_tokens": "max_tokens", "seed": "seed"}
# These servers truncate unless they are told not to. Each is known by a field of its answers.
_UNTRUNCATED: dict[str, Json] = {
    "timings": {"top_k": 0, "top_p": 1.0, "min_p": 0},  # llama.cpp
    "stop_reason": {"top_k": -1, "top_p": 1.0},  # vLLM
}
_is_snapshot = re.compile(r"\d{4}(?:-\d\d-\d\d)?$").search


@dataclass
class Check:
    """What the probes showed. Format 1 stored only the first two.

    Attributes:
        sampling: Whether the text follows the temperature: ``on``, ``off``, ``always`` (it varies
            even at temperature 0) or ``unknown``.
        reasons: Whether the model reasons, so that it needs the largest budget.
        form: The fields to add to each request, with None for one to drop.
        ollama: Whether the server is Ollama.
        one_fingerprint: Whether a new ``system_fingerprint`` would mean a new model.
    """

    sampling: str
    reasons: bool
    form: Json = field(default_factory=NAME_FORM.copy)
    ollama: bool = False
    one_fingerprint: bool = False

    def warnings(self, fields: Json) -> list[str]:
        """What a reader should be told. Raises if the server would ignore one of ``fields``."""
        if not self.ollama:
            return []
        if fields.get("top_k") is not None or fields.get("min_p"):
            raise InputError("Ollama would ignore top-k and min-p. Set them in its Modelfile.")
        return [
            "Ollama applies the model's own top-k, which is 40 unless its Modelfile says "
            "otherwise. This protocol has no way to change it."
        ]


def probe(settings: Settings, decoding: Decoding, form: Json, number: int = 0) -> Json:
    """A short request that holds none of the user's text."""
    text = "The next morning,"
    if settings.instruction:
        text = "Write the opening of a story that nobody has told."
    prompt = Prompt(text, text, (), seed_for(settings.seed, number))
    return settings.request(prompt, decoding, form, _BUDGET)


def probes(settings: Settings, form: Json = NAME_FORM) -> list[Json]:
    """The same prompt several times at temperature 1, and then at 0."""
    return [
        probe(settings, Decoding(temperature), form, number)
        for temperature in (1, 0)
        for number in range(_TRIES)
    ]


def run(settings: Settings, client: Client, journal: Journal, hottest: float) -> Json:
    """Ask the probes, and store and return the fields of a :class:`Check`."""
    form: Json = {}
    first = client.ask(probes(settings, form)[0])  # alone, since it may load the model
    for word, name in _UNWANTED.items():
        if word in first.error:
            form[name] = None
            first = client.ask(probes(settings, form)[0])
    client.require(first)
    for sign, fields in _UNTRUNCATED.items():
        if sign in first.answer or sign in first.answer["choices"][0]:
            form |= fields
    ollama = first.answer.get("system_fingerprint") == "fp_ollama"
    prompt_tokens = (first.answer.get("usage") or {}).get("prompt_tokens")
    if ollama and not settings.instruction and prompt_tokens not in range(1, 8):
        raise InputError(  # the probe has four or five tokens, and a template adds to them
            "Ollama puts bare opening words into the model's chat template, so the model would "
            f"answer them and not continue them. Give {option('instruction')}."
        )
    replies = [first, *client.each(client.ask, probes(settings, form)[1:])]
    for reply in replies[:_TRIES]:  # some models take no temperature but 1
        client.require(reply)
    texts = [reply.reasoning + reply.text for reply in replies]
    cold_openings = {tuple(text.split()[:_FIRST_WORDS]) for text in texts[_TRIES:]}
    if not "".join(texts[:_TRIES]).strip():
        sampling = "unknown"
    elif len(set(texts[:_TRIES])) == 1:
        sampling = "off"
    else:
        sampling = "always" if len(cold_openings) == _TRIES else "on"
    # Large services answer from several machines, each with a fingerprint of its own.
    fingerprints = {reply.answer.get("system_fingerprint") for reply in replies if reply.answer}
    is_snapshot = _is_snapshot(str(first.answer.get("model")))
    reasons = any(reply.reasoned for reply in replies)
    check = vars(Check(sampling, reasons, form, ollama, len(fingerprints) == 1 and not is_snapshot))
    if sampling != "off":  # the user will mend that, so it must be checked again
        journal.add(probes(settings), check)
    elif hottest:
        advice = either(option("extra_body", _SAMPLE), option("extra_body", json.dumps(_SAMPLE)))
        raise InputError(
            f"The server gave the same reply {_TRIES} times at temperature 1, so it does not "
            "sample. Turn sampling on there, or in each request. For transformers serve, give "
            f"{advice}."
        )
    return check
