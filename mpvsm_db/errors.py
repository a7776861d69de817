"""The errors that a user can cause and put right."""

RESUMING = (
    "Earlier models still answer. Run the same command again to resume it, "
    "or `mpvsm db clean` to discard its work."
)


class MpvsmError(Exception):
    """The root of them all: a cause, and a remedy where one is known."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause}\n{self.remedy}" if self.remedy else self.cause


class SourceError(MpvsmError):
    """A source is missing, empty, cut short or of the wrong kind."""


class NoRowsError(SourceError):
    """A table has its columns, and no row."""


class DatabaseError(MpvsmError):
    """The server can't be reached, started or used."""


class BuildError(MpvsmError):
    """A corpus or a model can't be built as asked."""


class BuildStoppedError(BuildError):
    """A build lost a worker or ran out of room. Its work is kept, and it can be resumed."""

    def __str__(self) -> str:
        return f"{super().__str__()} {RESUMING}"


class QueryError(MpvsmError):
    """A query, or one of its arguments, is wrong."""


class UnknownCorpusError(MpvsmError):
    """No corpus has this name."""


class UnknownModelError(MpvsmError):
    """No model has this name, or there is no model at all."""


class UnknownWordError(MpvsmError):
    """The model doesn't know this word."""


class ExportError(MpvsmError):
    """An export can't be made as asked, or its file can't be written."""
