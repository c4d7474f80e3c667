"""`factmend fix` and `factmend check`."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factmend.cli.inputs import finish_rows, open_rows, write_results
from factmend.cli.terminal import quiet_model_loading, show_result
from factmend.errors import InputError
from factmend.readers.files import STANDARD_STREAM, json_line, read_text
from factmend.readers.sources import read_source
from factmend.text.source import MAX_SUMMARY_CHARACTERS, Case

if TYPE_CHECKING:
    from factmend import Mender


def load_mender(**options: Any) -> "Mender":
    from factmend import Mender

    quiet_model_loading()
    return Mender.load(**options)


@dataclass(frozen=True)
class Job:
    """Its methods return the exit status."""

    options: dict[str, Any]
    edit: bool
    as_json: bool

    def one(self, source: Path, summary: str | None, summary_file: Path | None) -> int:
        if (summary is None) == (summary_file is None):
            raise InputError("give either --summary or --summary-file")
        if source == summary_file == STANDARD_STREAM:
            raise InputError("standard input can hold the source or the summary, not both")
        text = read_text(summary_file, MAX_SUMMARY_CHARACTERS) if summary_file else summary or ""
        case = Case.of(read_source(source), text)
        mender = load_mender(**self.options)
        result = (mender.fix if self.edit else mender.check)(case.source, case.summary)
        if self.as_json:
            sys.stdout.write(json_line(result.to_dict()))
        else:
            show_result(case.summary, result)
        return 0 if self.edit or result.consistent else 1

    def many(self, input_rows: Path, output_rows: Path | None, summary: object) -> int:
        if summary is not None:
            raise InputError("with --input, each row brings its own summary")
        rows = open_rows(input_rows)
        mender = load_mender(**self.options)
        tally: Counter[str] = Counter(rows=0, flagged=0, edited=0, failed=0)

        def results() -> Iterator[dict[str, Any]]:
            for outcome in mender.stream(rows, self.edit):
                row = outcome.to_dict()
                tally["rows"] += 1
                tally["failed"] += "error" in row
                tally["flagged"] += row.get("consistent") is False
                tally["edited"] += any(span["replacement"] is not None for span in row.get("spans", ()))
                yield row

        write_results(results(), output_rows)
        status = finish_rows(tally, self.as_json and output_rows is not None)
        return status if self.edit else 2 if tally["failed"] else int(tally["flagged"] > 0)
