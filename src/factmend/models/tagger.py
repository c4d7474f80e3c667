"""Identifiers that read source and summary as one pair and tag the summary's words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from transformers import AutoModel, BatchEncoding, PreTrainedTokenizerFast

from factmend.models.base import IGNORED, Batch, FactModel, Finding, ModelSettings
from factmend.models.quantizing import Int8Linear, exactly, use_int8
from factmend.models.runtime import in_batches, padded
from factmend.text.rows import LabelledRow
from factmend.text.source import Case
from factmend.text.spans import PAPER_TYPES, UNTYPED, Span, spans_within
from factmend.text.windows import Window
from factmend.text.words import OUTSIDE, bio_tags, split_words, tag_names, tagged_spans

TOKENS_PER_BATCH = 1536  # larger batches fall out of the processor's cache
MIN_INT8_WIDTH = 384
CLOSE_CALL = 0.4  # in log-odds
_AS_TYPED = str.maketrans("‘’“”\xa0\u202f", "''\"\"  ")  # one for one, so that offsets hold


class TaggerSettings(ModelSettings):
    types: tuple[str, ...] = Field(PAPER_TYPES, min_length=1)
    flag_threshold: float = Field(0.5, ge=0, le=1)  # for the summary
    span_threshold: float = Field(0.5, ge=0, le=1)  # for each word of a flagged summary
    tag_weight: float = Field(1, gt=0)  # of the tags' loss, against the verdict's
    calibration: tuple[float, float] = (1, 0)  # slope and intercept, from the verdict's log-odds to the score's


@dataclass(frozen=True)
class EncodedWindow:
    window: Window
    encoding: BatchEncoding
    words: list[Span]  # of the window's part of the summary
    word_tokens: list[int]  # where each begins


Prediction = tuple[EncodedWindow, dict[str, Tensor]]


def word_doubts(window: EncodedWindow, output: dict[str, Tensor]) -> list[float]:
    """For each word, the probability that it is wrong."""
    return (1 - output["tags"][: len(window.words), 0]).tolist()


def locate_words(text: str, encoding: BatchEncoding, sequence: int) -> tuple[list[Span], list[int]]:
    """The words of one side of a pair, and the first token of each. Words that make no token are left out."""
    token_at: dict[int, int] = {}
    for token, (side, (start, end)) in enumerate(zip(encoding.sequence_ids(), encoding["offset_mapping"], strict=True)):
        if side == sequence:
            token_at.update(dict.fromkeys(range(start, end), token))
    words = [word for word in split_words(text) if word.start in token_at]
    return words, [token_at[word.start] for word in words]


def pick(states: Tensor, tokens: Tensor) -> Tensor:
    return states.take_along_dim(tokens[..., None], dim=1).float()


class TokenIdentifier(FactModel):
    """Gives each word a typed BIO tag. A summary is as doubtful as its most doubtful word."""

    auto_class = AutoModel
    settings_class = TaggerSettings
    settings: TaggerSettings

    def __init__(self, settings: TaggerSettings, backbone: Any, tokenizer: PreTrainedTokenizerFast) -> None:
        super().__init__(settings, backbone, tokenizer)
        self.int8_layers: list[Int8Linear] = []
        self.tags = tag_names(settings.types)
        self.head_dropout = nn.Dropout(settings.dropout)
        self.tag_head = nn.Linear(backbone.config.hidden_size, len(self.tags))
        if getattr(backbone, "pooler", None) is not None:
            backbone.pooler.requires_grad_(False)  # no head reads it

    @property
    def flag_threshold(self) -> float:
        return self.settings.flag_threshold

    def encode(self, case: Case) -> list[EncodedWindow]:
        return [self.encode_window(window) for window in self.windows(case)]

    def encode_window(self, window: Window) -> EncodedWindow:
        encoding = self.tokenizer(
            window.source.text.translate(_AS_TYPED),
            window.part.text.translate(_AS_TYPED),
            truncation="only_first",
            max_length=self.settings.max_tokens,
            return_offsets_mapping=True,
        )
        return EncodedWindow(window, encoding, *locate_words(window.part.text, encoding, 1))

    def tensors(self, windows: Sequence[EncodedWindow]) -> Batch:
        inputs = self.pad([window.encoding for window in windows])
        return {"inputs": inputs, "word_tokens": padded([window.word_tokens for window in windows], 0)}

    def labels(self, windows: Sequence[EncodedWindow], errors: Sequence[list[Span]]) -> Batch:
        types = self.settings.types
        fallback = UNTYPED if UNTYPED in types else types[0]
        known = ([span if span.type in types else replace(span, type=fallback) for span in spans] for spans in errors)
        tags = (bio_tags(window.words, spans) for window, spans in zip(windows, known, strict=True))
        return {"tags": padded([[self.tags.index(tag) for tag in row] for row in tags], IGNORED)}

    def collate(self, rows: Sequence[LabelledRow]) -> Batch:
        encoded = [(row, window) for row in rows for window in self.encode(Case.of(row.source, row.summary))]
        windows = [window for _, window in encoded]
        errors = [spans_within(row.spans or (), window.window.part) for row, window in encoded]
        return self.tensors(windows) | self.labels(windows, errors)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return self.read_states(self.head_dropout(self.backbone(**batch["inputs"]).last_hidden_state), batch)

    def read_states(self, states: Tensor, batch: Batch) -> dict[str, Tensor]:
        return {"tags": self.tag_head(pick(states, batch["word_tokens"]))}

    def loss(self, batch: Batch) -> Tensor:
        return self.loss_of(self(batch), batch)

    def loss_of(self, logits: dict[str, Tensor], batch: Batch) -> Tensor:
        return self.settings.tag_weight * cross_entropy(logits["tags"].mT, batch["tags"])

    def probabilities(self, logits: dict[str, Tensor]) -> dict[str, Tensor]:
        return {name: head.softmax(-1) for name, head in logits.items()}

    @torch.inference_mode()
    def predict(self, windows: list[EncodedWindow]) -> list[dict[str, Tensor]]:
        """Each head's probabilities, for each window."""
        batch = self.transfer_batch_to_device(self.tensors(windows), self.device, 0)
        heads = {name: head.cpu() for name, head in self.probabilities(self(batch)).items()}
        return [{name: head[row] for name, head in heads.items()} for row in range(len(windows))]

    def predict_all(self, windows: Sequence[EncodedWindow]) -> list[dict[str, Tensor]]:
        return in_batches(windows, lambda window: len(window.encoding["input_ids"]), self.predict, TOKENS_PER_BATCH)

    def prepare_for_inference(self, device: torch.device) -> None:
        super().prepare_for_inference(device)
        is_worth_it = self.backbone.config.hidden_size >= MIN_INT8_WIDTH
        if device.type == "cpu" and self.backbone.dtype == torch.float32 and is_worth_it:
            self.int8_layers = use_int8(self.backbone)

    def _is_close_call(self, predictions: Sequence[Prediction]) -> bool:
        slope, intercept = self.settings.calibration
        boundary = (float(torch.tensor(self.flag_threshold).logit()) - intercept) / slope
        return abs(max(self.log_odds(*prediction) for prediction in predictions) - boundary) < CLOSE_CALL

    def predict_cases(self, cases: Sequence[Case]) -> list[list[Prediction]]:
        """A verdict that eight-bit rounding could turn is worked out again without it."""
        predictions = self._predict_cases(cases)
        close = [nth for nth, own in enumerate(predictions) if self.int8_layers and self._is_close_call(own)]
        with exactly(self.int8_layers):
            again = dict(zip(close, self._predict_cases([cases[nth] for nth in close]), strict=True))
        return [again.get(nth, own) for nth, own in enumerate(predictions)]

    def _predict_cases(self, cases: Sequence[Case]) -> list[list[Prediction]]:
        encoded = [self.encode(case) for case in cases]
        flat = [window for windows in encoded for window in windows]
        pairs = zip(flat, self.predict_all(flat), strict=True)
        return [list(islice(pairs, len(windows))) for windows in encoded]

    def wrong_spans(self, window: EncodedWindow, output: dict[str, Tensor], threshold: float) -> list[Span]:
        doubts = word_doubts(window, output)
        likeliest = (output["tags"][: len(doubts), 1:].argmax(-1) + 1).tolist()
        tags = [self.tags[tag] if doubt >= threshold else OUTSIDE for tag, doubt in zip(likeliest, doubts, strict=True)]
        return tagged_spans(window.window.part.text, window.words, tags, doubts)

    def log_odds(self, window: EncodedWindow, output: dict[str, Tensor]) -> float:
        """That this window holds an error, before calibration."""
        return float(torch.tensor(max(word_doubts(window, output), default=0.0)).logit(eps=1e-7))

    def finding(self, outputs: Sequence[Prediction]) -> Finding:
        doubts = [doubt for prediction in outputs for doubt in word_doubts(*prediction)]
        threshold = min(self.settings.span_threshold, max(doubts, default=1.0))  # a flagged summary has a span
        spans = [
            span.shifted(window.window.part.start)
            for window, output in outputs
            for span in self.wrong_spans(window, output, threshold)
        ]
        slope, intercept = self.settings.calibration
        log_odds = slope * max(self.log_odds(*prediction) for prediction in outputs) + intercept
        return Finding(float(torch.tensor(log_odds, dtype=torch.float64).sigmoid()), spans)

    def identify(self, cases: Sequence[Case]) -> list[Finding]:
        return [self.finding(outputs) for outputs in self.predict_cases(cases)]


class JointIdentifier(TokenIdentifier):
    """JointBERT: a head of its own judges the summary."""

    def __init__(self, settings: TaggerSettings, backbone: Any, tokenizer: PreTrainedTokenizerFast) -> None:
        super().__init__(settings, backbone, tokenizer)
        width = backbone.config.hidden_size
        self.summary_head = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 2))

    def labels(self, windows: Sequence[EncodedWindow], errors: Sequence[list[Span]]) -> Batch:
        return super().labels(windows, errors) | {"is_wrong": torch.tensor([int(bool(spans)) for spans in errors])}

    def read_states(self, states: Tensor, batch: Batch) -> dict[str, Tensor]:
        return super().read_states(states, batch) | {"is_wrong": self.summary_head(states[:, 0].float())}

    def loss_of(self, logits: dict[str, Tensor], batch: Batch) -> Tensor:
        return super().loss_of(logits, batch) + cross_entropy(logits["is_wrong"], batch["is_wrong"])

    def log_odds(self, window: EncodedWindow, output: dict[str, Tensor]) -> float:
        right, wrong = output["is_wrong"].log()
        return float(wrong - right)
