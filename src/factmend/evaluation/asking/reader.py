"""A model that answers from the source: the simulated user, and the labeller of the benchmark's items."""

from dataclasses import dataclass, replace

from factmend.summarizing.questions import Question
from factmend.summarizing.support import Support
from factmend.text.spans import apply_edits

SURE, MARGIN, UNSUPPORTED = 0.5, 0.3, 0.1


@dataclass(frozen=True)
class Reader:
    """It sees the source and the question, and nothing else."""

    support: Support

    def __call__(self, question: Question) -> str | None:
        """An option, "no" where the source supports neither, or None."""
        claims = [question.claim]
        if question.span:
            claims.append(apply_edits(question.claim, [replace(question.span, replacement=question.options[1])]))
        scores = self.support.of_claims(claims)
        best, *rest = sorted(scores, reverse=True)
        if best >= max(SURE, max(rest, default=0) + MARGIN):
            return question.options[scores.index(best)]
        return "no" if best < UNSUPPORTED else None

    def wrongly(self, question: Question) -> str | None:
        answer, (first, second) = self(question), question.options
        return answer and (second if answer == first else first)
