"""The `mpvsm` command, noting how long each step takes: `mpvsm_build.py REPORT ARGUMENT...`."""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any
from unittest.mock import patch

from mpvsm_db.cli import main
from mpvsm_db.progress import Progress, ignore_progress
from mpvsm_db.training import builds


class StepClock:
    """Charges time to the step that was reported last."""

    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self.starts: list[tuple[float, str]] = []
        self._step: str | None = None
        self._since = 0.0

    def switch(self, step: str | None) -> None:
        now = time.perf_counter()
        if self._step is not None:
            self.seconds[self._step] += now - self._since
        if step not in (None, self._step):
            self.starts.append((time.time(), str(step)))
        self._step, self._since = step, now


def run(report: Path, arguments: list[str]) -> None:
    """Listen in on the progress that the command draws. What it does is unchanged."""
    build = builds.build

    def timed_build(*inputs: Any, progress: Progress = ignore_progress, **options: Any) -> Any:
        clock = StepClock()

        def listen(step: str, done: float) -> None:
            clock.switch(step)
            progress(step, done)

        result = build(*inputs, progress=listen, **options)
        clock.switch(None)
        report.write_text(json.dumps({"steps": clock.seconds, "starts": clock.starts}))
        return result

    with (
        patch.object(builds, "build", timed_build),
        patch.object(sys, "argv", ["mpvsm", *arguments]),
    ):
        main()


if __name__ == "__main__":
    run(Path(sys.argv[1]), sys.argv[2:])
