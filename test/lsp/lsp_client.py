"""A small editor, for tests of `brcc lsp`."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

Json = Any


def position(text: str, offset: int) -> Json:
    """The protocol's position of a character of a Python string."""
    lines = re.split("\r\n|\r|\n", text[:offset])
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def span(text: str, word: str, after: str = "") -> Json:
    """The range of the first `word` that follows `after`."""
    start = text.index(word, text.index(after) + len(after))
    return {"start": position(text, start), "end": position(text, start + len(word))}


class Client:
    def __init__(self, *flags: str, capabilities: Json = None, brcc: str = "brcc") -> None:
        self.server = subprocess.Popen(
            [brcc, "lsp", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self.server.stdin and self.server.stdout
        self.input, self.output = self.server.stdin, self.server.stdout
        self.count = 0
        self.versions: dict[str, int] = {}
        self.published: list[Json] = []
        self.offers = self.request("initialize", {"capabilities": capabilities or {}})
        self.notify("initialized", {})

    def write(self, body: bytes) -> None:
        self.input.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.input.flush()

    def read(self) -> Json:
        header = self.output.readline()
        assert header, "the server has ended"
        assert self.output.readline() == b"\r\n"
        message = json.loads(self.output.read(int(header.removeprefix(b"Content-Length:"))))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published.append(message["params"])
        return message

    def notify(self, method: str, params: Json, **more: Json) -> None:
        message = {"jsonrpc": "2.0", "method": method, "params": params, **more}
        self.write(json.dumps(message, ensure_ascii=False).encode())

    def response(self) -> Json:
        while "id" not in (message := self.read()):
            pass
        return message

    def exchange(self, method: str, params: Json) -> Json:
        self.count += 1
        self.notify(method, params, id=self.count)
        response = self.response()
        assert response["id"] == self.count, response
        return response

    def request(self, method: str, params: Json) -> Json:
        response = self.exchange(method, params)
        assert "result" in response, response
        return response["result"]

    def ask(self, feature: str, uri: str, at: Json = None, **more: Json) -> Json:
        params = {"textDocument": {"uri": uri}, "position": at, **more}
        return self.request("textDocument/" + feature, params)

    def open(self, place: Path | str, text: str) -> str:
        uri = place.as_uri() if isinstance(place, Path) else place
        self.versions[uri] = self.versions.get(uri, 0) + 1
        document = {"uri": uri, "languageId": "brook", "version": self.versions[uri], "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        return uri

    def change(self, uri: str, *changes: Json) -> None:
        self.versions[uri] += 1
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def close(self, uri: str) -> None:
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def diagnostics(self, uri: str) -> Json:
        """Waits for the next that are about the buffer's current version."""
        while True:
            for params in self.published:
                if params["uri"] == uri and params["version"] == self.versions[uri]:
                    self.published.remove(params)
                    return params["diagnostics"]
            self.read()

    def stop(self) -> None:
        assert self.request("shutdown", None) is None
        self.notify("exit", None)
        self.server.communicate()
        assert self.server.returncode == 0
