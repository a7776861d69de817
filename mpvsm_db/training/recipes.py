"""Digests of all that a version is made from. Work is resumed only while they stay the same."""

import io
import os
import pickle
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import psycopg
from xxhash import xxh3_128_hexdigest

from mpvsm_db.loaders import Part, Plan, file_stamp

from ..db.schema_version import SCHEMA_FOLDER
from ..options import TrainingOptions

_STATE = """
    SELECT current_user, c.documents, c.occurrences, c.next_batch,
           (SELECT model_id FROM mpvsm_store.model_names WHERE name = %(name)s),
           (SELECT md5(string_agg(e::text, '' ORDER BY e::text))
            FROM mpvsm_store.sense_edits e WHERE model = %(name)s)
    FROM mpvsm_store.corpus_versions c WHERE corpus_id = %(corpus_id)s
"""


def corpus_recipe(
    connection: psycopg.Connection[Any], parts: Iterable[Part], min_words: int
) -> str:
    """Sources that aren't files are known only as they are read, and are compared part by part."""
    [(user,)] = connection.execute("SELECT current_user")
    plan = (parts.record(), parts.stamp) if isinstance(parts, Plan) else None
    return digest((code_digest(), user, plan, min_words))


def model_recipe(
    connection: psycopg.Connection[Any],
    name: str,
    corpus_id: int,
    content: str | None,
    options: TrainingOptions,
) -> str:
    """`content` tells apart the loads that one unfinished corpus version may have held."""
    [state] = connection.execute(_STATE, {"name": name, "corpus_id": corpus_id})
    prior = Path(options.prior or os.devnull)
    files = sorted(filter(Path.is_file, [prior, *prior.glob("*.*"), *prior.glob("onnx/*")]))
    stamps = [file_stamp(str(file)) for file in files]
    return digest((code_digest(), corpus_id, content, state, asdict(options), stamps))


def digest(value: object) -> str:
    """The same for equal values, whichever of their parts are one object."""
    pickled = io.BytesIO()
    pickler = pickle.Pickler(pickled, protocol=5)
    pickler.fast = True
    pickler.dump(value)
    return xxh3_128_hexdigest(pickled.getbuffer())


@cache
def code_digest() -> str:
    """Of what tasks run and fill: two installs from git can differ under one version number."""
    package = Path(__file__).parents[1]
    loaders = SCHEMA_FOLDER.parent / "loaders"
    folders = package / "algorithms", package / "training", loaders, SCHEMA_FOLDER
    sources = (path for folder in folders for path in sorted(folder.rglob("*.py")))
    return digest([path.read_text(encoding="utf-8") for path in sources])
