"""The record of a long run, from which it resumes."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path

from batches import Failure
from targets import COMPILER


@dataclass
class Outcome:
    """Of the seeds [first, end)."""

    first: int
    end: int
    failures: list[Failure]
    cpu_seconds: float


class Progress:
    """A log has a line of JSON with the run's settings, and then one for each outcome."""

    def __init__(self, log: Path | None, settings: dict[str, object], seeds: range) -> None:
        self.log = log
        self.outcomes: list[Outcome] = []
        if not log:
            return
        if not log.exists() or not log.stat().st_size:
            self.write(settings)
        first, *lines = log.read_text().splitlines()
        if first != json.dumps(settings):
            raise SystemExit(f"{log} is not the log of a run with {json.dumps(settings)}")
        for line in lines:
            record = json.loads(line)
            record["failures"] = [Failure(**each) for each in record["failures"]]
            if record["first"] in seeds and record["end"] - 1 in seeds:
                self.outcomes.append(Outcome(**record))

    def write(self, record: object) -> None:
        if self.log:
            with self.log.open("a") as file:
                file.write(f"{json.dumps(record)}\n")

    def add(self, outcome: Outcome) -> None:
        self.outcomes.append(outcome)
        self.write(asdict(outcome))

    def batches_left(self, seeds: range, most: int) -> list[range]:
        done = {seed for each in self.outcomes for seed in range(each.first, each.end)}
        batches: list[range] = []
        for seed in seeds:
            if seed in done:
                continue
            grows = batches and batches[-1].stop == seed and len(batches[-1]) < most
            batches.append(range(batches.pop().start if grows else seed, seed + 1))
        return batches

    @property
    def failures(self) -> list[Failure]:
        return [failure for each in self.outcomes for failure in each.failures]

    def summary(self, targets: list[str]) -> str:
        count = sum(each.end - each.first for each in self.outcomes)
        wrong = Counter(target for _, target in {(x.name, x.target) for x in self.failures})
        agreed = ", ".join(f"{each} {count - wrong[each] - wrong[COMPILER]}" for each in targets)
        seconds = sum(each.cpu_seconds for each in self.outcomes) / max(count, 1)
        failed = len({each.name for each in self.failures})
        return f"{count} kernels at {seconds:.3f} s of CPU: {failed} failed; agreed: {agreed}"
