"""JSON Lines, for programs."""

import json
from collections.abc import Iterable
from typing import TextIO

from stepchem.reports.entry import Entry


def write_jsonl(entries: Iterable[Entry], stream: TextIO) -> None:
    """One object for each entry. The user's columns are nested, so no name can clash."""
    for entry in entries:
        item = {
            "line": entry.record.line,
            "input": entry.record.text,
            "error": entry.error,
            "predictions": [
                {
                    "product": prediction.product,
                    "probability": prediction.probability,
                    "mapped_reaction": prediction.mapped_reaction,
                    "edits": prediction.edits,
                }
                for prediction in entry.predictions
            ],
        }
        if entry.record.columns:
            item["columns"] = entry.record.columns
        stream.write(json.dumps(item) + "\n")
