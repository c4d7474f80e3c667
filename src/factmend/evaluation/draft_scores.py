"""ROUGE, BERTScore, BARTScore and SummaC's zero-shot score, for summaries that have a reference."""

from collections.abc import Sequence
from functools import cache
from statistics import fmean

import torch
from rouge_score.rouge_scorer import RougeScorer
from transformers import AutoModel

from factmend.models.pretrained import EntailmentModel, Writer
from factmend.models.runtime import inference_dtype, load_pretrained
from factmend.readers.sources import read_source
from factmend.settings import Settings
from factmend.text.rows import LabelledRow
from factmend.text.sentences import split_sentences

_ROUGE = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)


class ScorerSettings(Settings):
    bert: str
    bert_layer: int
    bart: str
    entailment: str


def rouge(reference: str, summary: str) -> dict[str, float]:
    """Stemmed F-measures, in percent."""
    return {name: 100 * score.fmeasure for name, score in _ROUGE.score(reference, summary).items()}


class DraftScorer:
    """Most systems leave most drafts as they are, so each text is scored once."""

    def __init__(self, settings: ScorerSettings, device: torch.device) -> None:
        self.bert, self.tokenizer = load_pretrained(AutoModel, settings.bert, dtype=inference_dtype(device))
        self.bert.to(device)
        self.layer, self.bart = settings.bert_layer, Writer(settings.bart, device)
        self.entail = EntailmentModel(settings.entailment, device)
        self._scored = cache(self._score)

    @torch.inference_mode()
    def _vectors(self, text: str) -> torch.Tensor:
        inputs = self.tokenizer(text, truncation=True, max_length=512, return_tensors="pt").to(self.bert.device)
        states = self.bert(**inputs, output_hidden_states=True).hidden_states[self.layer][0]
        return torch.nn.functional.normalize(states.float())

    def bert_score(self, reference: str, summary: str) -> float:
        """F1, without weights or rescaling. The special tokens may be matched, but are not averaged."""
        cosines = self._vectors(summary) @ self._vectors(reference).T
        precision, recall = (cosines.amax(side)[1:-1].mean().nan_to_num().item() for side in (1, 0))
        return 200 * precision * recall / (precision + recall)

    def summac(self, source: str, summary: str) -> float:
        """For each sentence, its best entailment less its worst contradiction over the source's sentences."""
        premises = list(map(str, read_source(source).passages))
        judged = (self.entail([(premise, claim.text) for premise in premises]) for claim in split_sentences(summary))
        return 100 * fmean([max(v.entailment for v in vs) - max(v.contradiction for v in vs) for vs in judged] or [0])

    def _score(self, source: str, reference: str, summary: str) -> dict[str, float]:
        both_ways = self.bart.likelihood(reference, summary), self.bart.likelihood(summary, reference)
        scores = {"bert_score": self.bert_score(reference, summary), "bart_score": fmean(both_ways)}
        return rouge(reference, summary) | scores | {"summac_zs": self.summac(source, summary)}

    def __call__(self, rows: Sequence[LabelledRow], summaries: Sequence[str]) -> dict[str, float]:
        scores = [self._scored(row.source, row.corrected, text) for row, text in zip(rows, summaries, strict=True)]
        return {name: round(fmean(one[name] for one in scores), 2) for name in scores[0]}
