"""Word senses that answer in SQL."""

from pathlib import Path

# A wheel holds loaders/, schema/ and sql/ inside this package; a checkout holds them beside it.
if not (Path(__file__).parent / "sql").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
