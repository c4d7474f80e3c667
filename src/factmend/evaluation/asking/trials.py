"""All that the benchmark needs to know of one source, worked out once and kept on disk."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from pydantic import TypeAdapter

from factmend.evaluation.asking.building import ReaderSettings
from factmend.evaluation.asking.reader import Reader
from factmend.models.pretrained import Embedder, EntailmentModel
from factmend.settings import Settings
from factmend.storage import code_version, fingerprint, replacing
from factmend.summarizing.drafting import Draft, measure_doubt
from factmend.summarizing.gate import Hotspot
from factmend.summarizing.questions import Question, Reply
from factmend.summarizing.results import Trace
from factmend.summarizing.summarizer import Summarizer
from factmend.summarizing.support import Support, claims_of
from factmend.text.sentences import split_sentences
from factmend.text.source import Source

LEAD_SENTENCES = 3


class JudgeSettings(Settings):
    reader: ReaderSettings  # the simulated user
    judge: ReaderSettings  # it takes no part in training, selection or answering
    ent_score_model: str


@dataclass(frozen=True)
class Ending:
    """One way of finishing a source's drafts."""

    text: str
    own_support: float
    outcome: str = "not_asked"
    exposed_error: bool = False


@dataclass(frozen=True)
class Trial:
    drafts: list[Draft]
    endings: dict[str, Ending]


class Trials:
    """It is given only a source's text, so no stage can see a gold field."""

    def __init__(self, summarizer: Summarizer, identity: object, judges: JudgeSettings, folder: Path) -> None:
        self.summarizer, self.judges, self.folder = summarizer, judges, folder
        # A gate only chooses among the endings, so those hold for every gate.
        self.identity = [code_version(), identity, summarizer.settings.model_dump(exclude={"gate", "dialogue_gate"})]

    def _kept(self, kind: Any, key: list[object], work: Callable[[], Any]) -> Any:
        path = self.folder / f"{fingerprint(key)}.json"
        if not path.is_file():
            content = TypeAdapter(kind).dump_json(work())
            with replacing(path) as scratch:
                scratch.write_bytes(content)
        return TypeAdapter(kind).validate_json(path.read_bytes())

    @cached_property
    def _reader(self) -> Callable[[Source], Support]:
        return self.judges.reader.load(str(self.summarizer.device))

    @cached_property
    def _judge(self) -> Callable[[Source], Support]:
        return self.judges.judge.load(str(self.summarizer.device))

    @cached_property
    def _papers_judge(self) -> tuple[EntailmentModel, Embedder]:
        device = self.summarizer.device
        return EntailmentModel(self.judges.ent_score_model, device), Embedder(self.judges.judge.embedder, device)

    def _ending(self, drafts: list[Draft], support: Support, ask: Callable[[Question], Reply] | None) -> Ending:
        summary = self.summarizer.conclude(Trace(deepcopy(drafts), 1.0, ""), support.unanswered(), ask)
        exposed = bool(summary.answer and not summary.answer.claim_is_right)
        return Ending(summary.text, support.of_summaries([summary.text])[0], summary.trace.outcome, exposed)

    def _run(self, source: Source) -> Trial:
        support, reader = self.summarizer.support_of(source), Reader(self._reader(source))
        drafts = self.summarizer.draft(support).parts
        for draft in drafts:
            measure_doubt(draft, support, self.summarizer.settings)

        def anywhere(draft: Draft) -> Draft:
            claim = Random(draft.direct).choice(split_sentences(draft.direct))
            (score,) = support.of_claims([claim.text])
            return replace(draft, decision="ask", hotspot=Hotspot(draft.direct, claim, score, 1))

        asking = [replace(draft, decision="ask") for draft in drafts]
        endings = {
            "unasked": self._ending([replace(draft, decision="supported") for draft in drafts], support, None),
            "asked": self._ending(asking, support, reader),
            "asked_anywhere": self._ending(list(map(anywhere, drafts)), support, reader),
            "misled": self._ending(asking, support, reader.wrongly),
        }
        plain = {"greedy": (d.greedy or d.direct for d in drafts), "reranked": (d.direct for d in drafts)}
        texts = {name: "\n".join(parts) for name, parts in plain.items()}
        return Trial(drafts, endings | {n: Ending(text, support.of_summaries([text])[0]) for n, text in texts.items()})

    def of(self, text: str) -> Trial:
        return self._kept(Trial, [self.identity, self.judges.reader, text], lambda: self._run(Source.of(text)))

    def baselines(self, text: str) -> dict[str, str]:
        source = Source.of(text)

        def beam() -> str:
            writer, prompt = self.summarizer.writer_for(source)
            return writer.as_published(prompt.replace("{source}", source.text))

        lead = "\n".join(map(str, source.passages[:LEAD_SENTENCES]))
        return {"beam": self._kept(str, [self.identity, "beam", text], beam), "lead_3": lead}

    def judged(self, text: str, summaries: list[str], as_in_paper: bool = False) -> dict[str, float]:
        """The support of each of the summaries' sentences."""
        claims = sorted({claim for summary in summaries for claim in claims_of(summary)})

        def work() -> dict[str, float]:
            source = Source.of(text)
            support = Support(source, *self._papers_judge, None) if as_in_paper else self._judge(source)
            return dict(zip(claims, support.of_claims(claims), strict=True))

        judge = self.judges.ent_score_model if as_in_paper else self.judges.judge
        return self._kept(dict[str, float], [judge, text, claims], work)
