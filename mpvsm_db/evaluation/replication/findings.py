"""What an experiment finds, and writing it out."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .charts import Panel, draw


@dataclass(frozen=True, slots=True)
class Finding:
    title: str
    blocks: Sequence[str]
    """Paragraphs and tables, in Markdown."""
    records: Sequence[Mapping[str, Any]]
    """Everything measured, a row for each figure or word."""
    panels: Sequence[Panel] = ()

    def markdown(self) -> str:
        return "\n\n".join([f"## {self.title}", *self.blocks]) + "\n"

    def write(self, folder: Path, name: str) -> None:
        """Write NAME.md and NAME.csv, and NAME.png if there is a figure."""
        page = self.markdown()
        if self.panels:
            draw(self.panels, folder / f"{name}.png")
            page += f"\n![{self.title}]({name}.png)\n"
        (folder / f"{name}.md").write_text(page, encoding="utf-8")
        with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            columns = dict.fromkeys(column for record in self.records for column in record)
            writer = csv.DictWriter(file, list(columns))
            writer.writeheader()
            writer.writerows(self.records)
