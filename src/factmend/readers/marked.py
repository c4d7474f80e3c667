"""Sources with summaries whose errors are marked in place, as `{right|wrong}`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from factmend.errors import InputError
from factmend.readers.files import read_rows
from factmend.text.rows import LabelledRow, NotChecked
from factmend.text.spans import Span, apply_edits, invert_edits

_MARK = re.compile(r"\{([^{}|]*)\|([^{}|]*)\}")


def read_marked(path: Path, column: str) -> Iterator[LabelledRow]:
    """One row for each summary in the column, with all of its errors in it."""
    for row in read_rows(path):
        if isinstance(row, NotChecked):
            raise InputError(f"{path}: {row.error}")
        for nth, marked in enumerate(row[column]):
            marks = list(_MARK.finditer(marked))
            shown = [Span(*mark.span(), replacement=mark[2]) for mark in marks]
            placed = zip(invert_edits(marked, shown), marks, strict=True)
            spans = tuple(replace(span, replacement=mark[1]) for span, mark in placed)
            summary, name = apply_edits(marked, shown), f"{row['id']}.{column}.{nth}"
            yield LabelledRow(name, row["source"], summary, not spans, spans, apply_edits(summary, spans))
