"""`factmend summarize`."""

import sys
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factmend.cli.bulk import Bulk, Report
from factmend.cli.inputs import versions_of
from factmend.cli.mending import load_mender
from factmend.cli.terminal import errors, output, printable, quiet_model_loading, show_evidence, show_spans
from factmend.errors import InputError
from factmend.readers.files import json_line, read_text
from factmend.readers.messages import parse_json
from factmend.readers.sources import read_source
from factmend.text.language import english_source
from factmend.text.rows import NotChecked

if TYPE_CHECKING:
    from factmend import Summarizer
    from factmend.summarizing.questions import Question
    from factmend.summarizing.results import Summary

SUMMARY_FIELDS = dict.fromkeys(("text", "question", "answer", "checks", "trace", "pending"), str)
MAX_SAVED_CHARACTERS = 30_000_000


def _show_question(question: "Question") -> None:
    errors.print(printable(question.text), style="bold")
    show_evidence(question.evidence, errors)


def ask_in_terminal(question: "Question") -> str | None:
    _show_question(question)
    try:
        options = printable(", ".join(question.options))
        return errors.input(f"{options}, your own correction, or Enter if you don't know: ", markup=False, emoji=False)
    except (EOFError, KeyboardInterrupt):  # the summary is written by now, and should not be lost
        return None
    finally:
        if not sys.stdin.isatty():
            errors.print()


def _show_summary(summary: "Summary", was_asked: bool) -> None:
    """Only the summary goes to standard output."""
    output.print(printable(summary.text))
    if summary.question and not was_asked:
        errors.print("Open question:")
        _show_question(summary.question)
    if summary.trace.outcome == "repair_rejected":
        errors.print("No repair passed the keep rule, so your answer did not change the summary.")
    if summary.trace.share_of_source_read < 1:
        errors.print(f"This preset read only the first {summary.trace.share_of_source_read:.0%} of the source.")
    if spans := [span for check in summary.checks for span in check.spans]:
        errors.print("The check flagged:")
        show_spans(spans, errors)
    elif summary.checks:
        errors.print("The check found no error.")


@dataclass(frozen=True)
class Job:
    """Its methods return the exit status."""

    identifier: Path | None
    corrector: Path | None
    preset: str
    calibration: Path | None
    seed: int
    device: str | None
    as_json: bool

    def load(self) -> "Summarizer":
        from factmend import Summarizer

        quiet_model_loading()
        checks = self.identifier or self.corrector
        mender = (
            load_mender(identifier=self.identifier, corrector=self.corrector, device=self.device) if checks else None
        )
        return Summarizer.load(
            mender, preset=self.preset, calibration=self.calibration, device=self.device, seed=self.seed
        )

    def _show(self, summary: "Summary", was_asked: bool) -> int:
        if self.as_json:
            sys.stdout.write(json_line(summary.to_dict()))
        else:
            _show_summary(summary, was_asked)
        return 0

    def one(self, path: Path, ask: bool) -> int:
        source = english_source(read_source(path))
        return self._show(self.load().summarize(source, ask_in_terminal if ask else None), ask)

    def answer(self, path: Path, reply: str) -> int:
        saved = parse_json(read_text(path, MAX_SAVED_CHARACTERS), str(path))
        return self._show(self.load().answer(saved, reply), was_asked=False)

    def many(self, input_rows: Path, output_rows: Path | None, columns: dict[str, str]) -> int:
        bulk = Bulk(input_rows, output_rows, columns, SUMMARY_FIELDS)
        summarizer = self.load()

        def summarized(row: dict[str, Any] | NotChecked) -> dict[str, Any]:
            if isinstance(row, NotChecked):
                return row.to_dict()
            try:
                return {"id": row["id"]} | summarizer.summarize(row.get("source")).to_dict()  # type: ignore[arg-type]
            except InputError as error:
                return NotChecked(row["id"], str(error)).to_dict()

        report = Report(Counter(rows=0, flagged=0, edited=0, open_questions=0, failed=0))
        bulk.run(
            partial(map, summarized),
            [summarizer.settings, self.device, versions_of(self.identifier, self.corrector)],
            report,
        )
        report.show(self.as_json and bulk.output is not None)
        return 2 if report.all_failed else 0
