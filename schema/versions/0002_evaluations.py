"""The results of evaluations, which go when their model version does."""

from alembic import op

revision = "0002"
down_revision = "0001"

EVALUATIONS = """
CREATE TABLE mpvsm_store.evaluations (
    evaluated_at timestamptz NOT NULL DEFAULT now(),
    model_id integer NOT NULL REFERENCES mpvsm_store.model_versions ON DELETE CASCADE,
    items integer NOT NULL,
    coverage real NOT NULL,
    value real,
    low real,
    high real,
    dataset text NOT NULL,
    kind text NOT NULL,
    measure text NOT NULL,
    metric text NOT NULL,
    PRIMARY KEY (model_id, dataset, measure, metric)
);
"""


def upgrade() -> None:
    op.execute(EVALUATIONS)
