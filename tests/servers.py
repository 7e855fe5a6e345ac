"""A mock of the OpenAI protocol on loopback, and a writer whose temperature is known."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import product

import numpy as np

WORDS = ["".join(letters) for letters in product(*["bdfgklmnprstvz", "aeiou"] * 2)]


def write(temperature, seed, length=60):
    """Words from Zipf's law, at a temperature."""
    if not temperature:
        return " ".join(WORDS[:length])
    odds = np.arange(1, len(WORDS) + 1) ** (-1 / temperature)
    return " ".join(np.random.default_rng(seed).choice(WORDS, length, p=odds / odds.sum()))


def people(number, temperature=0.9, seed=0):
    return [write(temperature, [seed, place]) for place in range(number)]


def completion(body, text, finish="stop", usage=None, **fields):
    said = {"message": {"content": text, **fields}} if "messages" in body else {"text": text}
    return {"choices": [said | {"finish_reason": finish}], "usage": usage}


def obedient(body):
    return completion(body, " " + write(body["temperature"], body.get("seed")))


def rejection(status, message, **fields):
    return status, {"error": {"message": message, **fields}}, {}


def asked(body):
    return body["messages"][0]["content"] if "messages" in body else body["prompt"]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers, body))
        if (answer := self.server.answer(body)) is None:
            self.close_connection = True
            return
        status, content, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        data = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        for name, value in (usual | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


@contextmanager
def serve(answer=obedient):
    """``answer`` gives a body, or a status with a body and headers, or None to hang up."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer, server.seen = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
