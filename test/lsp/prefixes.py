"""Opens prefixes of Brook files in `brcc lsp`, as if they were being typed.

Each gets its diagnostics, and one request at its end. No check or request may fail, and every
range must lie in the text. Without --sample, this tries every prefix.
"""

import argparse
import random
import sys
from pathlib import Path

from lsp_client import Client, Json, position

FEATURES = ["completion", "hover", "definition", "signatureHelp", "documentSymbol", "references"]


def faults(client: Client, uri: str, text: str, feature: str) -> list[Json]:
    client.change(uri, {"text": text})
    end = position(text, len(text))
    response = client.exchange(
        "textDocument/" + feature, {"textDocument": {"uri": uri}, "position": end}
    )
    found = [response["error"]] if "error" in response else []
    for diagnostic in client.diagnostics(uri):
        start, stop, last = (
            (at["line"], at["character"])
            for at in (diagnostic["range"]["start"], diagnostic["range"]["end"], end)
        )
        # Only a check that gave no result has no code.
        if "code" not in diagnostic or not start <= stop <= last:
            found.append(diagnostic)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--brcc", default="brcc")
    parser.add_argument("--sample", type=int, help="how many prefixes of each file to try")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    choice = random.Random(arguments.seed)
    client = Client(brcc=arguments.brcc)
    tried = failed = 0
    for file in arguments.files:
        text = file.read_text()
        uri = client.open(file.resolve(), "")
        lengths = list(range(len(text) + 1))
        if arguments.sample is not None:
            lengths = sorted(choice.sample(lengths, min(arguments.sample, len(lengths))))
        for length in lengths:
            found = faults(client, uri, text[:length], choice.choice(FEATURES))
            if found:
                print(f"{file}, first {length} characters: {found}", flush=True)
            tried += 1
            failed += bool(found)
        client.close(uri)
    client.stop()
    print(f"{tried} prefixes, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
