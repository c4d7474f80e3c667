"""`factmend fix` and `factmend check`."""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factmend.cli.bulk import Bulk, Report
from factmend.cli.inputs import require_own_file, versions_of
from factmend.cli.terminal import quiet_model_loading, show_result
from factmend.errors import InputError
from factmend.readers.files import STANDARD_STREAM, json_line, read_text
from factmend.readers.sources import read_case
from factmend.text.source import MAX_SUMMARY_CHARACTERS
from factmend.text.spans import Span

if TYPE_CHECKING:
    from factmend import Mender

RESULT_FIELDS = {"consistent": bool, "score": float, "corrected": str, "spans": Span}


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

    def one(self, source: Path, summary: str | None, summary_file: Path | None, html: Path | None) -> int:
        if (summary is None) == (summary_file is None):
            raise InputError("give either --summary or --summary-file")
        if source == summary_file == STANDARD_STREAM:
            raise InputError("standard input can hold the source or the summary, not both")
        require_own_file("--html", html, source, summary_file)
        text = read_text(summary_file, MAX_SUMMARY_CHARACTERS) if summary_file else summary or ""
        case = read_case(source, text)
        mender = load_mender(**self.options)
        result = (mender.fix if self.edit else mender.check)(case.source, case.summary)
        if html:
            from factmend.server.page import write_report

            write_report(html, case, result)
        if self.as_json:
            sys.stdout.write(json_line(result.to_dict()))
        else:
            show_result(case.summary, result)
        return 0 if self.edit or result.consistent else 1

    def many(self, input_rows: Path, output_rows: Path | None, columns: dict[str, str]) -> int:
        bulk = Bulk(input_rows, output_rows, columns, RESULT_FIELDS)
        return self.run_rows(bulk, load_mender(**self.options))

    def run_rows(self, bulk: Bulk, mender: "Mender") -> int:
        report = Report(Counter(rows=0, flagged=0, edited=0, failed=0))
        settings = [self.options, self.edit, versions_of(self.options["identifier"], self.options["corrector"])]
        bulk.run(lambda rows: (outcome.to_dict() for outcome in mender.stream(rows, self.edit)), settings, report)
        report.show(self.as_json and bulk.output is not None)
        if self.edit:  # the output names each failed row, so only all failing is fatal
            return 2 if report.all_failed else 0
        return 2 if report.counts["failed"] else int(report.counts["flagged"] > 0)
