"""The commands of docs/tutorial.md, on generated stories or the file that MPVSM_REUTERS names."""

import csv
import gzip
import os
import random
import re
import shlex
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from click.testing import CliRunner

import mpvsm_db
from mpvsm_db.cli.program import mpvsm
from tests.building import in_process
from tests.planted import FILLERS

PAGE = Path(__file__).parents[1] / "docs" / "tutorial.md"
# A command goes on over indented lines.
COMMAND = re.compile(r"^\S.*(?:\n .*)*", re.MULTILINE)

TOPICS = [
    "interest central bank cut rates lending discount prime inflation money policy rise lower",
    "interest suspended payments debt creditors loans arrears moratorium brazil owed talks due",
    "interest bought acquired controlling company minority merger bid owns takeover buyer holding",
    "stock plant farmers crop acres soybean harvest grain silo seed rain wheat corn",
    "strike plant union workers wages factory picket pay walkout shift assembly labour",
    "stock strike options exchange traders index price futures broker listed premium volume",
]


def write_stories(path, count=600):
    chance = random.Random(0)

    def sentence(topic):
        words = chance.choices(FILLERS.split(), k=3) + chance.sample(topic.split(), 7)
        return " ".join(chance.sample(words, len(words))).capitalize() + "."

    with gzip.open(path, "wt", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "published", "topics", "places", "title", "body"])
        for i in range(1, count + 1):
            topic, month = TOPICS[i % len(TOPICS)], 2 if i <= 24 else chance.choice([3, 4, 6])
            body = "\n    ".join(sentence(topic) for _ in range(4)) if i % 50 else ""
            place = chance.choice(["usa", "usa", "japan", "uk usa", ""])
            rows.writerow([i, f"1987-0{month}-26", "", place, sentence(topic).upper(), body])


def run(command):
    """In this process if it can be, since starting one takes longer than most commands do."""
    program, *arguments = shlex.split(command)
    if program == "mpvsm":
        result = CliRunner().invoke(mpvsm, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout
    return subprocess.check_output(["sh", "-c", command], text=True)


@pytest.fixture
def follow(empty_url, tmp_path, monkeypatch):
    """A function that runs the next sections of the page, and returns what they print."""
    if real := os.environ.get("MPVSM_REUTERS"):
        (tmp_path / "reuters21578.csv.gz").symlink_to(Path(real).resolve())
    else:
        write_stories(tmp_path / "reuters21578.csv.gz")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPVSM_DATABASE_URL", empty_url)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    sections = PAGE.read_text().split("\n## ")[1:]

    def follow(heading):
        section = sections.pop(0)
        assert section.startswith(heading)
        assert (heading == "Export") == (not sections)
        printed = ""
        for command in COMMAND.findall("".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))):
            printed += (output := run(command))
            print(f"$ {command}\n{output}", flush=True)
        return printed

    with nullcontext() if real else in_process():
        yield follow


def test_the_tutorial(follow, empty_url):
    db = mpvsm_db.connect(empty_url)

    def dashboard():
        rows = db.sql("SELECT month, on_loans, stake FROM dashboard WHERE places = 'usa'")
        return {month.month: counts for month, *counts in rows}

    def named_senses():
        senses = db.model().senses("interest")
        return {s.label: s.sense_id for s in senses if s.label in ("on loans", "stake")}

    with db:
        assert "Published model 'news'" in follow("Load and build")
        assert "strike" in follow("Read the senses")
        follow("Rename and merge")
        named = named_senses()
        assert len(named) == 2
        assert [edit.action for edit in db.model().sense_edits()] == ["rename", "rename", "merge"]

        follow("Tag and count")
        first = dashboard()
        assert min(first[3]) > 0
        assert 2 in first
        [(uses, misplaced)] = db.sql(
            "SELECT count(*), count(*) FILTER (WHERE month <> date_trunc('month', s.published)"
            " OR title || body NOT ILIKE '%' || word || '%')"
            " FROM mpvsm.news_tags JOIN stories s ON document = s.id::text"
        )
        assert uses > 1000
        assert not misplaced

        assert "1 new, 1 changed" in follow("Keep up")
        synced = dashboard()
        assert 2 not in synced
        assert (synced[4], synced[11]) == (first[4], [0, 1])

        follow("Retrain")
        assert named_senses() == named
        assert dashboard() == {m: pytest.approx(n, rel=0.1, abs=2) for m, n in synced.items()}

        lines = follow("Widen a search").splitlines()
        assert ["sharehold" in line for line in lines[-2:]] == [True, False]

        follow("Export")
        assert ",on loans,1987-03-01," in Path("trends.csv").read_text()
        assert Path("synonyms.txt").exists()
