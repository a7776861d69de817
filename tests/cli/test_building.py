"""The commands that change what a database holds."""

import json

import pytest

from mpvsm_db.cli.progress import time_left

pytestmark = pytest.mark.usefixtures("no_worker_processes")


def versions(run):
    rows = json.loads(run("models", "list", "--json").stdout)
    return {row["model"]: row["version"] for row in rows}


@pytest.mark.usefixtures("on_empty_database")
def test_a_model_s_life(run, small_texts, tmp_path):
    (tmp_path / "notes.txt").write_text("\n".join(small_texts) + " bell\x07")
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.4\n\0")
    assert "no models yet" in run("models", "list").stderr

    built = run("build", tmp_path, "--lines", "--name", "[b]x", "--clusters", 2, "--workers", 1)
    assert "Loaded corpus '[b]x': 600 documents" in built.stdout
    assert "Published model '[b]x', version 1" in built.stdout
    assert "Warning: Left out 1 file" in built.stderr
    assert "Replaced 1 control character by" in built.stderr
    assert "Loading text" in built.stderr
    assert "replaces" not in built.stderr
    assert len(built.stderr.splitlines()) < 20

    loaded = run("load", "-", "--corpus", "[b]x", "--workers", 1, input=" ".join(small_texts))
    assert "1 document," in loaded.stdout
    assert "replaces corpus" in loaded.stderr
    trained = run("train", "--corpus", "[b]x", "--name", "[b]x", "--seed", 1, "--workers", 1)
    assert "replaces model" in trained.stderr
    assert "models rollback '[b]x'" in trained.stderr
    assert versions(run) == {"[b]x": 2}

    assert "version 1" in run("models", "rollback", "[b]x").stdout
    assert "now the default" in run("models", "default", "[b]x").stdout
    run("models", "drop", "[b]x")
    assert "[b]x" in run("corpora", "list").stdout
    run("corpora", "drop", "[b]x")
    assert json.loads(run("corpora", "list", "--json").stdout) == []


@pytest.mark.usefixtures("on_empty_database")
def test_the_demo_leaves_the_user_s_names_alone_and_gives_way(run, small_texts):
    run("load", "-", "--lines", "--corpus", "demo", "--workers", 1, input="\n".join(small_texts))
    assert "model 'demo-2'" in run("demo").stdout
    assert run("models", "default").stdout == "demo-2\n"

    run("train", "--corpus", "demo", "--name", "demo", "--workers", 1)
    assert run("models", "default").stdout == "demo\n"
    assert "model => 'demo-2'" in run("demo").stdout
    assert versions(run) == {"demo": 1, "demo-2": 1}
    assert "crane" in run("senses", "crane").stdout


@pytest.mark.parametrize(
    ("done", "estimate"), [(0, ""), (0.01, ""), (0.25, "about 0:01:30 left"), (1, "")]
)
def test_the_estimate_follows_the_pace_so_far(done, estimate):
    assert time_left(30, done) == estimate
