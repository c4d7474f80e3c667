"""Runs fix, check or summarize over a file of rows: in order, in constant memory, and resumably."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, tee
from pathlib import Path
from typing import Any

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

from factmend.cli.journal import Journal, resumable
from factmend.cli.terminal import errors, printable
from factmend.errors import InputError
from factmend.readers.files import STANDARD_STREAM, Numbered, json_line
from factmend.readers.spreadsheets import column_key
from factmend.readers.tables import Table, find_column, form_of, write_table
from factmend.text.rows import NotChecked

Row = dict[str, Any]
Process = Callable[[Iterator[Row | NotChecked]], Iterable[Row]]
SHOWN_FAILURES = 3


@dataclass
class Report:
    counts: Counter[str]
    errors_by_type: Counter[str] = field(default_factory=Counter)
    first_failures: list[str] = field(default_factory=list)

    def add(self, result: Row) -> None:
        spans = result.get("spans") or [span for check in result.get("checks", ()) for span in check["spans"]]
        self.errors_by_type.update(span["type"] for span in spans)
        facts = {
            "rows": True,
            "flagged": result.get("consistent") is False or bool(spans),
            "edited": any(span["replacement"] is not None for span in spans),
            "open_questions": bool(result.get("question")),
            "failed": "error" in result,
        }
        self.counts.update({name: int(holds) for name, holds in facts.items() if name in self.counts})
        if "error" in result and len(self.first_failures) < SHOWN_FAILURES:
            self.first_failures.append(f"row {str(result['id'])[:40]}: {result['error']}")

    def show(self, as_json: bool) -> None:
        by_type = dict(self.errors_by_type.most_common())
        if as_json:
            sys.stdout.write(json_line({**self.counts, "errors_by_type": by_type}))
        errors.print(", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in self.counts.items()))
        if by_type:
            errors.print("errors by type: " + ", ".join(f"{name} {count:,}" for name, count in by_type.items()))
        for failure in self.first_failures:
            errors.print(printable(failure))

    @property
    def all_failed(self) -> bool:
        return self.counts["failed"] == self.counts["rows"] > 0


class Bulk:
    """`columns` maps `id`, `source` and perhaps `summary` to the file's names, and `fields` a result's to types."""

    def __init__(self, source: Path, output: Path | None, columns: Mapping[str, str], fields: Mapping[str, Any]):
        self.columns, self.fields = columns, {"id": str, **fields, "error": str}
        self.output = None if output == STANDARD_STREAM else output
        self.table = Table(source, [name for role, name in columns.items() if role != "id" or name != "id"])
        needs_shape = form_of(source) != "jsonl" or (self.output and form_of(self.output) != "jsonl")
        if self.table.is_stream and needs_shape:
            raise InputError("rows from standard input or a pipe are read and written as JSON Lines only")
        shape: tuple[dict[str, Any], int | None] = ({}, None) if self.table.is_stream else self.table.shape()
        self.types, self.count = shape

    def _input(self, number: int, row: Row | str) -> Row | NotChecked:
        if isinstance(row, str):
            return NotChecked(number, row)
        found = {role: find_column(row, name) for role, name in self.columns.items()}
        given = {role: row[name] for role, name in found.items() if name is not None}
        row_id = given.get("id", number)
        if absent := [role for role in found if role not in given and role != "id" and role not in self._roles_seen]:
            hint = f"no field is called {self.columns[absent[0]]!r}; name it with --{absent[0]}-column"
            return NotChecked(row_id, f"the {absent[0]} is missing: {hint}")
        return given | {"id": row_id}

    @property
    def _roles_seen(self) -> list[str]:
        return [role for role, name in self.columns.items() if find_column(self.types, name)]

    def _passed_through(self, row: Mapping[str, Any]) -> Row:
        """The input's columns. One that has a result's name, such as a gold `consistent`, is kept under another."""
        own_id = find_column(row, self.columns["id"]) if column_key(self.columns["id"]) == "id" else None

        def free_name(name: str) -> str:
            return free_name(f"input_{name}") if name in self.fields or name in row else name

        return {free_name(name) if name in self.fields else name: v for name, v in row.items() if name != own_id}

    def _results(self, process: Process, journal: Journal | None) -> Iterator[tuple[Row | str, Row]]:
        rows: Iterator[Numbered] = self.table.rows()
        for numbered in rows if journal else ():
            if journal and (recalled := journal.recall(numbered)) is not None:
                given = self._input(*numbered)
                yield numbered[1], recalled | {"id": given.id if isinstance(given, NotChecked) else given["id"]}
            else:
                rows = chain([numbered], rows)
                break
        ahead, behind = tee(rows)
        for numbered, result in zip(behind, process(self._input(*numbered) for numbered in ahead), strict=True):
            if journal:
                journal.record(numbered, result)
            yield numbered[1], result

    def _output_rows(self, process: Process, journal: Journal | None, report: Report) -> Iterator[Row]:
        bar = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn()
        hidden = not errors.is_terminal or (self.output is None and sys.stdout.isatty())
        with Progress(*bar, console=errors, transient=True, disable=hidden, redirect_stdout=False) as progress:
            for row, result in progress.track(self._results(process, journal), self.count):
                report.add(result)
                yield {"id": result["id"]} | (self._passed_through(row) if isinstance(row, dict) else {}) | result

    def run(self, process: Process, settings: object, report: Report) -> None:
        """Results that a run with the same `settings` has already found are not worked out again."""
        id_type = self.types.get(find_column(self.types, self.columns["id"]) or "", int)
        columns = {"id": id_type} | self._passed_through(self.types) | self.fields | {"id": id_type}
        if self.output is None:
            sys.stdout.writelines(map(json_line, self._output_rows(process, None, report)))
        elif self.output.exists() and not self.output.is_file():  # a device or a pipe
            write_table(self.output, columns, self._output_rows(process, None, report))
        else:
            with resumable(self.output, [settings, self.columns]) as (scratch, journal):
                write_table(scratch, columns, self._output_rows(process, journal, report))
