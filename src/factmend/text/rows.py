"""What goes in and comes out of a check: labelled rows and results."""

from dataclasses import asdict, dataclass
from typing import Any

from factmend.errors import InputError
from factmend.text.spans import Span

RowId = str | int | None


@dataclass(frozen=True)
class LabelledRow:
    """A summary with its gold verdict and, where they are known, its wrong spans and its corrected text."""

    id: str | int
    source: str
    summary: str
    consistent: bool
    spans: tuple[Span, ...] | None = None
    corrected: str | None = None
    split: str | None = None

    def to_dict(self) -> dict[str, Any]:
        row = {name: value for name, value in vars(self).items() if value is not None}
        if self.spans is not None:
            row["spans"] = [
                {"start": span.start, "end": span.end, "type": span.type, "replacement": span.replacement}
                for span in self.spans
            ]
        return row


@dataclass(frozen=True)
class Result:
    """The verdict on one summary. `score` is the probability that it holds an error."""

    id: RowId
    consistent: bool
    score: float
    corrected: str
    spans: list[Span]

    @property
    def error(self) -> None:
        return None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class NotChecked:
    """A row that could not be checked. It has no verdict, so it can never pass for clean."""

    id: RowId
    error: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def checked(outcome: Result | NotChecked) -> Result:
    if isinstance(outcome, NotChecked):
        raise InputError(outcome.error)
    return outcome
