"""The summarizer's models and constants."""

from pathlib import Path

from pydantic import Field

from factmend.errors import SettingsError
from factmend.readers.files import read_text
from factmend.readers.messages import parse_json
from factmend.settings import Settings
from factmend.storage import write_json
from factmend.text.source import Source

CALIBRATION_FORMAT = 1


class Gate(Settings):
    threshold: float = -0.5  # tau: the samples' disagreement that opens it
    support_floor: float = 0.3  # a claim below it opens the gate even where all samples agree
    ask_below: float = 0.5  # sigma: the hotspot's support must be below this
    min_pool: int = 1


class SummarizerSettings(Settings):
    writer: str = "facebook/bart-large-cnn"
    dialogue_writer: str | None = "google/flan-t5-base"  # for sources with speakers; none uses `writer`
    dialogue_prompt: str = "{source}\n\nSummarize this dialogue."
    entailment_model: str = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    instruction_model: str = "google/flan-t5-base"
    seed: int = 0

    # Sampling
    keep_greedy_from: float | None = 0.7  # with this support for each of its claims, nothing is sampled
    samples: int = Field(8, ge=1)
    attempts: int = Field(8, ge=1)
    temperature: float = Field(1.0, gt=0)
    top_p: float = Field(0.88, gt=0, le=1)
    min_tokens: int = Field(0, ge=0)
    max_tokens: int = Field(142, ge=4)
    duplicate_similarity: float = 0.92
    compare_facts: bool = True  # samples that differ in a name, a number or a negation are never duplicates
    read_all: bool = True  # summarize a long source in parts, not only its start

    # Support and selection
    nearest_passages: int | None = Field(3, ge=1)  # none takes the maximum over every source sentence
    mender_judges_dialogue: bool = True  # an entailment model is weak on who did what
    rank_all: bool = True  # choose among all samples, not only the greedy one, a fresh one and the likeliest
    rank_tolerance: float = Field(0.05, ge=0)  # the likelier summary wins unless its support is this much lower

    # The gate
    normalise_agreement: bool = True
    gate: Gate = Gate()
    dialogue_gate: Gate | None = None  # for sources with speakers; none uses `gate`
    hotspot_in_output: bool = True  # ask only about the summary that would be returned
    model_writes_question: bool = False
    offer_choice: bool = True  # ask "Ana or Ben?" where the mender or another sample has a rival wording
    check: bool = True  # with the shipped mender, where no other is given

    # The keep rule
    contradiction_weight: float = 0.35  # lambda
    min_gain: float = 0.01  # delta
    min_preservation: float = 0.78
    length_ratio: tuple[float, float] = (0.65, 1.35)
    model_writes_repair: bool = False
    drop_denied_claim: bool = True  # even where no repair passes the keep rule

    def gate_for(self, source: Source) -> Gate:
        return self.dialogue_gate if self.dialogue_gate and source.speakers else self.gate


PRESETS = {
    "default": SummarizerSettings(),
    "paper": SummarizerSettings(
        dialogue_writer=None,
        entailment_model="cross-encoder/nli-deberta-v3-large",
        keep_greedy_from=None,
        attempts=10,
        min_tokens=56,
        compare_facts=False,
        read_all=False,
        nearest_passages=None,
        rank_all=False,
        rank_tolerance=0.0,
        normalise_agreement=False,
        gate=Gate(threshold=-0.27, support_floor=0, ask_below=0.9, min_pool=2),
        mender_judges_dialogue=False,
        hotspot_in_output=False,
        model_writes_question=True,
        offer_choice=False,
        check=False,
        model_writes_repair=True,
        drop_denied_claim=False,
    ),
}


def preset_settings(name: str) -> SummarizerSettings:
    if name not in PRESETS:
        raise SettingsError(f"no preset is called {name!r}; choose from {', '.join(PRESETS)}")
    return PRESETS[name]


def write_calibration(settings: SummarizerSettings, path: Path) -> None:
    """A gate holds only for the models and settings that it was fitted with, so all of them are saved."""
    write_json(path, {"format_version": CALIBRATION_FORMAT, "summarizer": settings.model_dump(mode="json")})


def read_calibration(path: Path) -> SummarizerSettings:
    saved = parse_json(read_text(path, 10**6), str(path))
    if not isinstance(saved, dict) or saved.get("format_version") != CALIBRATION_FORMAT:
        raise SettingsError(f"{path} is no calibration of format {CALIBRATION_FORMAT}; a newer one needs an upgrade")
    return SummarizerSettings.read(saved.get("summarizer", ()))
