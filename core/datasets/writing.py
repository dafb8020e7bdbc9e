"""Records as COCO JSON, CSV or JSON Lines, in forms that `read_captions` reads back."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any

from core.datasets.table_captions import FORMULA_STARTS

MEDIA_TYPES = {"json": "application/json", "csv": "text/csv", "jsonl": "application/jsonl"}


def write_records(columns: list[str], rows: Sequence[Sequence[Any]], suffix: str, as_annotations: bool) -> bytes:
    """The first column names the video. COCO has one layout for annotations, and another for results."""
    if suffix == "csv":
        table = io.StringIO()
        csv.writer(table).writerows([columns, *([_inert(cell) for cell in row] for row in rows)])
        return table.getvalue().encode("utf-8-sig")  # without the mark, Excel guesses another encoding
    if suffix == "jsonl":
        return "".join(f"{json.dumps(dict(zip(columns, row, strict=True)))}\n" for row in rows).encode()
    records = [dict(zip(["image_id", *columns[1:]], row, strict=True)) for row in rows]
    if not as_annotations:
        return json.dumps(records).encode()
    images = [{"id": name, "file_name": name} for name in dict.fromkeys(row[0] for row in rows)]
    annotations = [{"id": number, **record} for number, record in enumerate(records, 1)]
    return json.dumps(
        {"info": {}, "licenses": [], "type": "captions", "images": images, "annotations": annotations}
    ).encode()


def _inert(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
