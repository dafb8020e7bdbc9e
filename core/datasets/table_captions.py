"""Captions in rows: CSV and TSV as spreadsheets save them, and MSVD's `id caption` lines."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import dropwhile, islice

from core.datasets.columns import caption_fields, id_field

SEPARATORS = "\t;|,"
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")  # a spreadsheet is told by an apostrophe that such a cell is text
MSVD_COLUMNS = ("Start", "End", "Language")
LINES_SAMPLED = 50  # to find the header and the separator in

# Research TSV files quote nothing: a mark that opens a cell but does not close it is only punctuation.
_LITERAL_QUOTE = re.compile(r'(?<=\t)(?! *"(?:[^"\t]|"")*"(?:[\t\r\n]|$)) *"[" ]*')

Row = tuple[int, list[str]]  # with its line number


def parse_table(text: str) -> Iterator[tuple[str, str]]:
    """(video id, caption) pairs; raises ValueError with the cause."""
    opening = list(islice((line for line in io.StringIO(text, None) if line.strip()), LINES_SAMPLED))
    for separator in SEPARATORS:
        if any(_is_header(next(csv.reader([line], delimiter=separator, skipinitialspace=True))) for line in opening):
            return _named_columns(_rows(text, separator))
    body = [line for line in opening if not line.startswith("#")]
    for separator in SEPARATORS:
        # A mere comma inside "id some words, more words" is no separator.
        if 2 * sum(_starts_with_id(line, separator) for line in body) > len(body):
            return _id_then_caption(_rows(text, separator), separator)
    lines = enumerate(io.StringIO(text, None), 1)
    return _id_then_caption([(n, line.split(None, 1)) for n, line in lines if line.strip() and line[0] != "#"], " ")


def _starts_with_id(line: str, separator: str) -> bool:
    first, found, _ = line.partition(separator)
    return bool(found) and (separator == "\t" or len(first.split()) == 1 or "." in first[-5:])


def _is_header(cells: list[str]) -> bool:
    return bool(id_field(cells) and caption_fields(cells))


def _rows(text: str, separator: str) -> list[Row]:
    if separator == "\t":
        text = _LITERAL_QUOTE.sub("", text)
    reader = csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return [(reader.line_num, list(map(_cell_text, row))) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} has a stray quotation mark or an overlong cell ({error})") from error


def _cell_text(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(FORMULA_STARTS) else cell


def _named_columns(rows: list[Row]) -> Iterator[tuple[str, str]]:
    (_, header), *body = dropwhile(lambda row: not _is_header(row[1]), rows)
    id_column = header.index(id_field(header) or "")
    caption_columns = [column for column, name in enumerate(header) if name in caption_fields(header)]
    width = max(column for column, name in enumerate(header, 1) if name)
    is_msvd_corpus = {*MSVD_COLUMNS, "WorkerID"} <= set(header)
    for line, cells in body:
        if cells == header:  # two files joined
            continue
        if any(cells[width:]):
            raise ValueError(f"line {line} has more cells than the header; put quotation marks around its caption")
        if len(cells) <= max(id_column, caption_columns[0]) or not cells[id_column]:
            raise ValueError(f"line {line} needs a video id and a caption")
        video = cells[id_column]
        if is_msvd_corpus:  # a clip is a stretch of a video, described in many languages
            start, end, language = (cells[header.index(name)] for name in MSVD_COLUMNS)
            if language != "English":
                continue
            video = f"{video}_{start}_{end}"
        yield from ((video, cells[column]) for column in caption_columns if column < len(cells))


def _id_then_caption(rows: list[Row], separator: str) -> Iterator[tuple[str, str]]:
    body = list(dropwhile(lambda row: sum(map(bool, row[1])) < 2, rows))  # titles
    if 2 * sum(any(cells[2:]) for _, cells in body) > max(len(body), 4):
        raise ValueError("it has more than two columns, so it needs a header row that names video_id and caption")
    if body and all(" " in cells[0] and " " not in cells[-1] for _, cells in body):
        raise ValueError("its captions seem to come before the ids; add a header row that names caption and video_id")
    for line, (video, *rest) in body:
        if not video or not rest:
            raise ValueError(f"line {line} needs a video id and a caption")
        yield video, f"{separator} ".join(filter(None, rest))
