"""Fuzz every parser in one process: python -m tests.fuzz FOLDER SECONDS.

FOLDER keeps the corpus for the next run, a summary, and an input for each distinct finding.
"""

import json
import logging
import os
import signal
import sys
import time
import traceback
import zlib
from collections import Counter
from pathlib import Path

import atheris

from .growth import steep_input
from .seeds import SEEDS, WORDS

with atheris.instrument_imports(include=["mpvsm_db"], enable_loader_override=False):
    from .targets import TARGETS, run

_PUMPED_ONE_IN = 25
_STEEP_INPUTS_KEPT = 5
_HANG_SECONDS = 3


class Hang(Exception):
    """One input has had its share of CPU time."""


def _interrupt(*_):
    raise Hang


class Campaign:
    """A finding is saved and the run goes on, so that one fault doesn't hide the others."""

    def __init__(self, folder, seconds):
        self._folder = folder
        self._deadline = time.monotonic() + seconds
        self._executions, self._pumped, self._steep = Counter(), Counter(), Counter()
        self._findings = set()

    def try_input(self, chosen):
        """The first byte chooses the parser."""
        if time.monotonic() > self._deadline:
            self._finish()
        if len(chosen) < 2 or chosen[0] >= len(TARGETS):
            return
        target, data = TARGETS[chosen[0]], chosen[1:]
        name = target.__name__
        self._executions[name] += 1
        self._parse(target, data)
        if zlib.crc32(data) % _PUMPED_ONE_IN == 0 and self._steep[name] < _STEEP_INPUTS_KEPT:
            self._pumped[name] += 1
            if steep := steep_input(lambda pumped: self._parse(target, pumped), data):
                self._steep[name] += 1
                self._save(f"{name}-steep-{self._steep[name]}", steep, "")

    def _parse(self, target, data):
        signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_SECONDS)
        try:
            run(target, data, self._folder / "scratch")
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            frame = frames[-2 if isinstance(error, Hang) else -1]
            place = f"{Path(frame.filename).stem}-{frame.lineno}"
            self._save(f"{target.__name__}-{type(error).__name__}-{place}", data, f"{error!s:.200}")
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _save(self, finding, data, message):
        if finding not in self._findings:
            self._findings.add(finding)
            (self._folder / "findings" / finding).write_bytes(data)
            print(f"FINDING {finding} {message!r}", flush=True)

    def _finish(self):
        summary = {
            "cpu_seconds": round(time.process_time()),
            "executions": self._executions,
            "tried_for_growth": self._pumped,
            "findings": sorted(self._findings),
        }
        print(json.dumps(summary, indent=1), flush=True)
        (self._folder / "summary.json").write_text(json.dumps(summary, indent=1))
        # libFuzzer would take an ordinary exit for a crash.
        os._exit(bool(self._findings))


def main(folder, seconds):
    logging.disable()
    signal.signal(signal.SIGVTALRM, _interrupt)
    for name in ("corpus", "findings", "scratch"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for number, target in enumerate(TARGETS):
        for nth, seed in enumerate(SEEDS[target.__name__]):
            (folder / "corpus" / f"{target.__name__}-{nth}").write_bytes(bytes([number]) + seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    options = [f"-dict={folder}/words", f"-artifact_prefix={folder}/findings/", "-max_len=2048"]
    options.append("-report_slow_units=600")  # Hang and steep_input see to those
    campaign = Campaign(folder, seconds)
    atheris.Setup([sys.argv[0], str(folder / "corpus"), *options], campaign.try_input)
    atheris.Fuzz()


main(Path(sys.argv[1]).resolve(), float(sys.argv[2]))
