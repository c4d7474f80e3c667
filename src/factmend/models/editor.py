"""The editor: one encoder pass judges a summary, tags its wrong words, and points to their replacements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from pydantic import Field
from torch import Tensor, nn
from transformers import PreTrainedTokenizerFast

from factmend.models.base import Batch, Finding
from factmend.models.replacements import MAX_COPY_WORDS, MENU, Choices, Offer, as_deletion, fit_case
from factmend.models.reviewing import Reviewer, ReviewSettings
from factmend.models.runtime import padded
from factmend.models.tagger import (
    EncodedWindow,
    JointIdentifier,
    Prediction,
    TaggerSettings,
    TokenIdentifier,
    locate_words,
    pick,
    word_doubts,
)
from factmend.models.word_writer import WordWriter
from factmend.text.excerpts import is_said_elsewhere
from factmend.text.reconciling import reconcile
from factmend.text.source import Case
from factmend.text.spans import Span
from factmend.text.windows import Window
from factmend.text.words import widened

POINTER_WIDTH = 128
LIKELIEST_ACTIONS = 48
LEAST_EDIT_CONFIDENCE = 0.15  # below it a span is only a flag, and may be widened
NEVER = -1e4  # a logit


class EditorSettings(TaggerSettings):
    edit_threshold: float = Field(0.5, ge=0, le=1)
    action_weight: float = Field(1, gt=0)  # of the replacements' loss, against the verdict's
    vocabulary: int = Field(0, ge=0)  # how many common words it can write without copying them
    prose_shift: float = 0  # added to the log-odds where the source has no speakers
    prose_caution: float = Field(1, gt=0, le=1)  # and there a factor of each edit's confidence
    widening: float = Field(1, gt=0, le=1)  # a flag takes in neighbours that have this share of its own doubt
    review: ReviewSettings = ReviewSettings()  # where its checkpoint has a reviewer


@dataclass(frozen=True)
class EditableWindow(EncodedWindow):
    choices: Choices
    choice_tokens: list[int]


def _editable(window: EncodedWindow) -> EditableWindow:
    assert isinstance(window, EditableWindow)
    return window


class Editor(JointIdentifier):
    settings_class = EditorSettings
    settings: EditorSettings

    def __init__(self, settings: EditorSettings, backbone: Any, tokenizer: PreTrainedTokenizerFast) -> None:
        super().__init__(settings, backbone, tokenizer)
        width = backbone.config.hidden_size
        self.menu_head = nn.Linear(width, len(MENU))
        # Half of each vector is for a phrase's first word, and half for its last.
        self.pointer_query = nn.Linear(width, 2 * POINTER_WIDTH)
        self.pointer_key = nn.Linear(width, 2 * POINTER_WIDTH)
        self.length_head = nn.Linear(width, MAX_COPY_WORDS)
        self.word_writer = WordWriter(backbone, tokenizer, settings.vocabulary) if settings.vocabulary else None
        self.offer = Offer(self.word_writer.words if self.word_writer else ())
        self.reviewer: Reviewer | None = None

    @property
    def edit_threshold(self) -> float:
        return self.settings.edit_threshold

    def encode_window(self, window: Window) -> EditableWindow:
        encoded = super().encode_window(window)
        source_words, source_tokens = locate_words(window.source.text, encoded.encoding, 0)
        words = [(side, word) for side, words in enumerate((source_words, encoded.words)) for word in words]
        choices = Choices(self.offer, (window.source.text, window.part.text), words)
        return EditableWindow(**vars(encoded), choices=choices, choice_tokens=source_tokens + encoded.word_tokens)

    def tensors(self, windows: Sequence[EncodedWindow]) -> Batch:
        return super().tensors(windows) | {"choice_tokens": padded([_editable(w).choice_tokens for w in windows], 0)}

    def labels(self, windows: Sequence[EncodedWindow], errors: Sequence[list[Span]]) -> Batch:
        right_actions = [
            (row, inside[0], action)
            for row, (window, spans) in enumerate(zip(windows, errors, strict=True))
            for span in spans
            if span.replacement is not None and (inside := [n for n, w in enumerate(window.words) if w.overlaps(span)])
            for action in _editable(window).choices.actions_for(span.replacement)
        ]
        return super().labels(windows, errors) | {"actions": torch.tensor(right_actions, dtype=torch.long).view(-1, 3)}

    def read_states(self, states: Tensor, batch: Batch) -> dict[str, Tensor]:
        words, choices = pick(states, batch["word_tokens"]), pick(states, batch["choice_tokens"])
        is_padding = batch["choice_tokens"][:, None] == 0
        first, last = (
            (query @ key.mT / POINTER_WIDTH**0.5).float().masked_fill(is_padding, NEVER)
            for query, key in zip(
                self.pointer_query(words).chunk(2, -1), self.pointer_key(choices).chunk(2, -1), strict=True
            )
        )
        last = nn.functional.pad(last, (0, MAX_COPY_WORDS - 1), value=NEVER).unfold(-1, MAX_COPY_WORDS, 1)
        phrases = first[..., None] + last + self.length_head(words)[:, :, None]
        offered = [self.menu_head(words).float()]
        if self.word_writer:
            tokens = batch["inputs"]["input_ids"].take_along_dim(batch["choice_tokens"], dim=1)
            offered.append(self.word_writer(words, first, self.backbone.get_input_embeddings()(tokens)))
        actions = torch.cat([*offered, phrases.flatten(2)], dim=-1)
        return super().read_states(states, batch) | {"actions": actions}

    def loss_of(self, logits: dict[str, Tensor], batch: Batch) -> Tensor:
        """A replacement may stand in several places, and pointing to any of them is right."""
        is_right = torch.zeros_like(logits["actions"], dtype=torch.bool)
        is_right[batch["actions"].unbind(1)] = True
        has_fix = is_right.any(-1)
        misses = logits["actions"].logsumexp(-1) - logits["actions"].masked_fill(~is_right, NEVER).logsumexp(-1)
        return super().loss_of(logits, batch) + self.settings.action_weight * (misses * has_fix).sum() / len(misses)

    def probabilities(self, logits: dict[str, Tensor]) -> dict[str, Tensor]:
        """Only each word's likeliest actions are kept: all of them would fill the memory on long inputs."""
        heads = super().probabilities(logits)
        best = heads["actions"].topk(LIKELIEST_ACTIONS)
        return heads | {"actions": best.indices, "action_chances": best.values}

    def log_odds(self, window: EncodedWindow, output: dict[str, Tensor]) -> float:
        """The verdict head is better on chats and the most doubtful word on news; their mean is best over both."""
        mean = (super().log_odds(window, output) + TokenIdentifier.log_odds(self, window, output)) / 2
        return mean if window.window.source.speakers else mean + self.settings.prose_shift

    def _predict_cases(self, cases: Sequence[Case]) -> list[list[Prediction]]:
        """Only a summary's most doubtful window is reviewed, so that a long one costs no more than a short one."""
        predictions, review = super()._predict_cases(cases), self.settings.review
        worst = (max(own, key=lambda prediction: self.log_odds(*prediction)) for own in predictions)
        if self.reviewer and (unsure := [one for one in worst if review.is_due(one[0], self.log_odds(*one))]):
            self.reviewer.review(unsure, review.weight)
        return predictions

    def _propose(self, case: Case, span: Span, predictions: Sequence[Prediction], own_span: bool) -> Span:
        window, output = next(((w, o) for w, o in predictions if w.window.part.end > span.start), predictions[-1])
        local = span.shifted(-window.window.part.start)
        inside = [index for index, word in enumerate(window.words) if word.overlaps(local)]
        if not inside:
            return span.unedited()
        actions = zip(output["actions"][inside[0]].tolist(), output["action_chances"][inside[0]].tolist(), strict=True)
        spellings, sureness = _editable(window).choices.likeliest(actions, span.text)
        sureness *= 1 if case.source.speakers else self.settings.prose_caution
        if own_span:  # the edit is right only if these words are wrong and those beside them are not
            doubts = word_doubts(window, output)
            beside = [doubts[index] for index in (inside[0] - 1, inside[-1] + 1) if 0 <= index < len(doubts)]
            spill = max((doubt for doubt in beside if doubt < self.settings.span_threshold), default=0.0)
            sureness *= min(doubts[index] for index in inside) * (1 - spill)
        if spellings and spellings[0]:
            replacement = fit_case(spellings, span, case.summary, case.source.speakers)
            return replace(span, replacement=replacement, edit_confidence=sureness)
        if spellings and not is_said_elsewhere(span.text, case.source, window.window.passages):
            return replace(as_deletion(span, case.summary), edit_confidence=sureness)
        return span.unedited()

    def _with_edits(
        self, case: Case, spans: Sequence[Span], predictions: Sequence[Prediction], own: bool
    ) -> list[Span]:
        proposed: list[Span] = []
        for span in spans:
            edit = self._propose(case, span, predictions, own)
            start = max(edit.start, proposed[-1].end if proposed else 0)  # two deletions may want one space
            proposed.append(replace(edit, start=start, text=case.summary[start : edit.end]))
        return reconcile(proposed, case.summary)

    def _with_wide_flags(self, summary: str, spans: Sequence[Span], predictions: Sequence[Prediction]) -> list[Span]:
        """Where no edit is in sight, the doubt is usually about a whole phrase, and is spread thinly over it."""
        words = [word.shifted(window.window.part.start) for window, _ in predictions for word in window.words]
        doubts = [doubt for prediction in predictions for doubt in word_doubts(*prediction)]
        wide: list[Span] = []
        for span, end in zip(spans, [*(span.start for span in spans[1:]), len(summary)], strict=False):
            if (span.edit_confidence or 0) < LEAST_EDIT_CONFIDENCE and self.settings.widening < 1:
                room, least = Span(wide[-1].end if wide else 0, end), self.settings.widening * span.confidence
                span = widened(span.unedited(), room, summary, words, doubts, least)
            wide.append(span)
        return wide

    def identify(self, cases: Sequence[Case]) -> list[Finding]:
        findings = []
        for case, predictions in zip(cases, self.predict_cases(cases), strict=True):
            found = self.finding(predictions)
            spans = self._with_edits(case, found.spans, predictions, own=True)
            findings.append(replace(found, spans=self._with_wide_flags(case.summary, spans, predictions)))
        return findings

    def correct(self, cases: Sequence[Case], flagged: Sequence[Sequence[Span]]) -> list[list[Span]]:
        jobs = zip(cases, flagged, self.predict_cases(cases), strict=True)
        return [self._with_edits(*job, own=False) for job in jobs]
