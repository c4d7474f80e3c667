"""A second opinion, from a larger and slower identifier, on the summaries that the editor is unsure of."""

from collections.abc import Callable, Sequence
from functools import cached_property

from pydantic import Field
from torch import Tensor

from factmend.models.tagger import EncodedWindow, JointIdentifier, Prediction
from factmend.settings import Settings

LEAST_CHANCE = 1e-9


class ReviewSettings(Settings):
    unsure: tuple[float, float] = (-3.25, 0)  # the editor's log-odds, before calibration
    max_tokens: int = Field(384, ge=1)  # a longer window would take the reviewer a second
    weight: float = Field(0.6, ge=0, le=1)  # of the reviewer, against the editor

    def is_due(self, window: EncodedWindow, log_odds: float) -> bool:
        return self.unsure[0] <= log_odds <= self.unsure[1] and len(window.encoding["input_ids"]) <= self.max_tokens


def _blended(own: Tensor, second: Tensor, weight: float) -> Tensor:
    """Their weighted geometric mean. Past the shorter of the two there is only padding."""
    own, second = (chances[: min(len(own), len(second))].clamp(min=LEAST_CHANCE).log() for chances in (own, second))
    return own.lerp(second, weight).softmax(-1)


class Reviewer:
    """Its model loads when it first has work to do."""

    def __init__(self, load: Callable[[], JointIdentifier]) -> None:
        self._load = load

    @cached_property
    def model(self) -> JointIdentifier:
        return self._load()

    def review(self, predictions: Sequence[Prediction], weight: float) -> None:
        """Blend its verdict and its tags into each of the editor's outputs."""
        windows = [self.model.encode_window(encoded.window) for encoded, _ in predictions]
        for (own, output), theirs, second in zip(predictions, windows, self.model.predict_all(windows), strict=True):
            heads = second if theirs.words == own.words else ["is_wrong"]  # another tokenizer may drop other words
            output.update({name: _blended(output[name], second[name], weight) for name in heads})
