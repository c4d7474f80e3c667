"""What `Summarizer` returns. As JSON it holds all that is needed to answer its question later."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError

from factmend.errors import InputError, one_line
from factmend.summarizing.drafting import Draft
from factmend.summarizing.questions import Answer, Question
from factmend.text.rows import Result
from factmend.text.spans import Evidence

PENDING_FORMAT = 1


@dataclass(frozen=True)
class Trace:
    parts: list[Draft]
    share_of_source_read: float
    outcome: str  # not_asked, unanswered, confirmed, repaired, overruled or repair_rejected


@dataclass(frozen=True)
class Pending:
    source: tuple[Evidence, ...]
    part: int  # the one that the question is about
    format_version: int = PENDING_FORMAT


@dataclass(frozen=True)
class Summary:
    text: str
    question: Question | None
    answer: Answer | None
    checks: list[Result]  # the mender's verdict on each part, if there is a mender
    trace: Trace
    pending: Pending | None = None  # while the question is open

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def read_saved(saved: Summary | Mapping[str, Any]) -> Summary:
    """A copy of a summary whose question is open, checked as input from outside."""
    values = saved.to_dict() if isinstance(saved, Summary) else saved
    if not isinstance(values, Mapping) or not isinstance(pending := values.get("pending"), Mapping):
        raise InputError("this summary has no open question")
    if pending.get("format_version") != PENDING_FORMAT:
        raise InputError(f"the saved question has format {pending.get('format_version')}; upgrade factmend to read it")
    try:
        summary = TypeAdapter(Summary).validate_python(values)
    except ValidationError as error:
        raise InputError(f"the saved question is damaged: {one_line(error)}") from error
    assert summary.pending
    parts, question = summary.trace.parts, summary.question
    hotspot = parts[summary.pending.part].hotspot if 0 <= summary.pending.part < len(parts) else None
    if not (
        hotspot
        and question
        and question.claim.strip()
        and question.claim == hotspot.claim.text == hotspot.summary[hotspot.claim.start : hotspot.claim.end]
        and (not question.span or "" != question.span.text == question.claim[question.span.start : question.span.end])
    ):
        raise InputError("the saved question is damaged: it is not about its summary")
    return summary
