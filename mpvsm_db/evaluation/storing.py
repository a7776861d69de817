"""Keeping results with the version of the model that gave them."""

import json
from collections.abc import Sequence

from ..client import Model
from ..client.arguments import storable
from ..errors import MpvsmError
from .results import Result

_STORE = """
    INSERT INTO mpvsm_store.evaluations
        (model_id, dataset, kind, measure, metric, value, low, high, coverage, items)
    SELECT %s, dataset, kind, measure, metric, value, low, high, coverage, items
    FROM json_populate_recordset(NULL::mpvsm_store.evaluations, %s::json)
    ON CONFLICT (model_id, dataset, measure, metric) DO UPDATE
    SET kind = excluded.kind, value = excluded.value, low = excluded.low, high = excluded.high,
        coverage = excluded.coverage, items = excluded.items, evaluated_at = DEFAULT
"""


def published_version(model: Model) -> int:
    """The id of the version that now answers under this model's name."""
    [(model_id,)] = model.database.sql("SELECT mpvsm_store.model_id(%s)", [model.name])
    return int(model_id)


def store_results(model: Model, version: int, results: Sequence[Result]) -> list[str]:
    """Store those of `model`, whose `version` was taken before scoring, or say why not."""
    rows = [
        row._replace(dataset=storable(row.dataset))._asdict()
        for row in results
        if row.model == model.name
    ]
    try:
        if published_version(model) == version:
            model.database.sql(_STORE, [version, json.dumps(rows, ensure_ascii=False)])
            return []
        cause = "another version was published meanwhile, so evaluate it again"
    except MpvsmError as error:
        cause = error.cause.rstrip(".")
    return [f"The results of {model.name!r} were not stored: {cause}."]
