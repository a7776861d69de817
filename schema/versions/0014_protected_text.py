"""Who may read a corpus's text."""

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    pass
