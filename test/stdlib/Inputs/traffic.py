"""Sums up the kernels of a trace: its arguments are the file and the number of elements."""

import json
import sys
from pathlib import Path

events = json.loads(Path(sys.argv[1]).read_text())
for name, kernels in (("scan", ("scanTiles",)), ("sort", ("Spans", "scanCounts"))):
    own = [event for event in events if any(kernel in event["name"] for kernel in kernels)]
    moved = sum(event["args"]["bytes"] for event in own) / int(sys.argv[2])
    print(f"{name}: {len(own)} launches, {moved:.1f} bytes an element")
