"""`factmend summarize`."""

import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factmend.cli.inputs import finish_rows, open_rows, write_results
from factmend.cli.mending import load_mender
from factmend.cli.terminal import errors, output, printable, quiet_model_loading, show_evidence, show_spans
from factmend.errors import InputError
from factmend.readers.files import json_line
from factmend.readers.sources import read_source
from factmend.text.rows import NotChecked

if TYPE_CHECKING:
    from factmend import Summarizer
    from factmend.summarizing.questions import Question
    from factmend.summarizing.summarizer import Summary


def _show_question(question: "Question") -> None:
    errors.print(printable(question.text), style="bold")
    show_evidence(question.evidence, errors)


def ask_in_terminal(question: "Question") -> str | None:
    _show_question(question)
    try:
        return errors.input("yes, no, the right sentence, or Enter if you don't know: ", markup=False)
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
        return Summarizer.load(mender, preset=self.preset, device=self.device, seed=self.seed)

    def one(self, path: Path, ask: bool) -> int:
        source = read_source(path)
        summary = self.load().summarize(source, ask_in_terminal if ask else None)
        if self.as_json:
            sys.stdout.write(json_line(summary.to_dict()))
        else:
            _show_summary(summary, was_asked=ask)
        return 0

    def many(self, input_rows: Path, output_rows: Path | None) -> int:
        rows = open_rows(input_rows)
        summarizer = self.load()
        tally: Counter[str] = Counter(rows=0, open_questions=0, failed=0)

        def summarized(row: dict[str, Any] | NotChecked) -> dict[str, Any]:
            if isinstance(row, NotChecked):
                result = row.to_dict()
            else:
                try:
                    result = {"id": row["id"]} | summarizer.summarize(row.get("source")).to_dict()  # type: ignore[arg-type]
                except InputError as error:
                    result = NotChecked(row["id"], str(error)).to_dict()
            tally.update(rows=1, open_questions=int(bool(result.get("question"))), failed=int("error" in result))
            return result

        write_results(map(summarized, rows), output_rows)
        return finish_rows(tally, self.as_json and output_rows is not None)
