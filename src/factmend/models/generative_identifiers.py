"""The paper's generative identifiers, which write the summary with its errors tagged, or a list of them."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from factmend.models.base import Finding
from factmend.models.rewriter import Rewriter, RewriterSettings, finding_of
from factmend.text.guidance import list_guidance, read_list, read_tags, tag_guidance
from factmend.text.source import Case
from factmend.text.spans import Span


class GenerativeIdentifier(Rewriter):
    settings_class = RewriterSettings
    flag_threshold = 0.5

    @abstractmethod
    def read(self, summary: str, written: str) -> list[tuple[Span, Span]]:
        """Each span of the summary that the output marks, with its place in the output."""

    def identify(self, cases: Sequence[Case]) -> list[Finding]:
        findings = []
        for rewrites in self.rewrite(cases, [()] * len(cases)):
            spans = [
                replace(span, confidence=written.probability_of(place, self.tokenizer)).shifted(part.start)
                for part, written in rewrites
                for span, place in self.read(part.text, written.text)
            ]
            findings.append(finding_of(spans, rewrites))
        return findings


class GenerativeTagIdentifier(GenerativeIdentifier):
    def target(self, summary: str, errors: Sequence[Span]) -> str:
        return tag_guidance(summary, errors, self.settings.typed)

    def read(self, summary: str, written: str) -> list[tuple[Span, Span]]:
        return read_tags(summary, written)


class GenerativeListIdentifier(GenerativeIdentifier):
    def target(self, summary: str, errors: Sequence[Span]) -> str:
        return list_guidance(summary, errors)

    def read(self, summary: str, written: str) -> list[tuple[Span, Span]]:
        return read_list(summary, written)
