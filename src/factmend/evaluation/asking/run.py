"""`eval.py asking.file=...`: every system on shared samples, or the calibration of the gate."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any

from rich.console import Console
from rich.progress import track

from factmend.errors import InputError
from factmend.evaluation.asking.gates import asks, best_gate, entropy, flags
from factmend.evaluation.asking.trials import Ending, JudgeSettings, Trial, Trials
from factmend.evaluation.draft_scores import rouge
from factmend.metrics.significance import mean_with_interval, paired_p_value
from factmend.readers.files import read_rows
from factmend.summarizing.settings import Gate, write_calibration
from factmend.summarizing.support import claims_of
from factmend.text.source import Source

Line = dict[str, Any]
SUPPORTED = 0.5
COPIED_WORDS = 3


class AskingSettings(JudgeSettings):
    file: Path | list[Path] | None
    preset: str
    calibration: Path | None
    calibrate: bool
    band: tuple[float, float]
    ent_score_sources: int


def read_sources(path: Path, split: str, limit: int | None) -> list[tuple[str, str]]:
    """Each source with its reference summary."""
    rows = [row for row in read_rows(path) if isinstance(row, dict) and row.get("split") == split][:limit]
    if not rows or not all(isinstance(row.get(name), str) for row in rows for name in ("source", "reference")):
        raise InputError(f"{path} needs rows with split {split!r}, each with a source and a reference")
    return [(row["source"], row["reference"]) for row in rows]


def _tried(trials: Trials, sources: Sequence[tuple[str, str]]) -> list[Trial]:
    return [trials.of(text) for text, _ in track(sources, "Summarizing", console=Console(stderr=True), transient=True)]


def calibrate_gates(
    trials: Trials, sets: Sequence[list[tuple[str, str]]], band: tuple[float, float], path: Path
) -> None:
    settings, sources = trials.summarizer.settings, [source for one in sets for source in one]
    for name, is_dialogue in (("gate", False), ("dialogue_gate", True)):
        if own := [source for source in sources if bool(Source.of(source[0]).speakers) == is_dialogue]:
            settings = settings.changed(**{name: best_gate(_tried(trials, own), settings.gate, band)})
    write_calibration(settings, path)


def copy_rate(source: str, summary: str) -> float:
    """The percentage of the summary's runs of three words that stand in the source."""
    theirs, ours = (re.findall(r"\w+", text.lower()) for text in (source, summary))
    known, runs = ([*zip(*(words[n:] for n in range(COPIED_WORDS)), strict=False)] for words in (theirs, ours))
    return 100 * fmean(map(set(known).__contains__, runs)) if runs else 0.0


def _systems(tried: list[Trial], gates: list[Gate], seed: int) -> dict[str, list[Ending]]:
    """The other gates ask about as many sources as ours does."""
    ours = {nth for nth, pair in enumerate(zip(tried, gates, strict=True)) if asks(*pair)}
    shuffled = Random(seed).sample(range(len(tried)), len(tried))
    by_entropy = sorted(shuffled, key=lambda nth: -entropy(tried[nth]))[: len(ours)]
    plans = {
        "greedy": ("greedy", shuffled),
        "rerank_only": ("reranked", shuffled),
        "rerank_and_mend": ("unasked", shuffled),
        "full": ("asked", ours),
        "entropy_gate": ("asked", by_entropy),
        "random_gate": ("asked", shuffled[: len(ours)]),
        "no_localization": ("asked_anywhere", ours),
        "wrong_answers": ("misled", ours),
    }
    return {
        name: [trial.endings[ending if nth in chosen else "unasked"] for nth, trial in enumerate(tried)]
        for name, (ending, chosen) in plans.items()
    }


def _counts(endings: list[Ending]) -> Line:
    outcomes = [ending.outcome for ending in endings]
    asked = len(outcomes) - outcomes.count("not_asked")
    counts = {"asked": asked, "answered": asked - outcomes.count("unanswered")}
    return counts | {"exposed": sum(ending.exposed_error for ending in endings), "repaired": outcomes.count("repaired")}


def compare(trials: Trials, sources: list[tuple[str, str]], ent_score_sources: int, seed: int) -> Iterator[list[Line]]:
    """The table of systems, then that of the full pipeline's gains."""
    tried, texts = _tried(trials, sources), [text for text, _ in sources]
    gates = [trials.summarizer.settings.gate_for(Source.of(text)) for text in texts]
    systems, baselines = _systems(tried, gates, seed), list(map(trials.baselines, texts))
    systems = {name: [Ending(own[name], 0) for own in baselines] for name in baselines[0]} | systems

    def judged(count: int, as_in_paper: bool) -> dict[str, list[list[float]]]:
        every = ([endings[nth].text for endings in systems.values()] for nth in range(len(texts)))
        known = [trials.judged(*job, as_in_paper) for job in zip(texts[:count], every, strict=False)]
        return {
            name: [[own[claim] for claim in claims_of(e.text)] or [0] for e, own in zip(endings, known, strict=False)]
            for name, endings in systems.items()
        }

    claims, papers = judged(len(texts), False), judged(ent_score_sources, True)
    support = {name: [100 * fmean(scores) for scores in own] for name, own in claims.items()}
    lines = []
    for name, endings in systems.items():
        pairs = [(*source, ending.text) for source, ending in zip(sources, endings, strict=True)]
        rouges = [rouge(reference, summary) for _, reference, summary in pairs]
        line: Line = {"system": name, "support": mean_with_interval(support[name], seed)}
        line["unsupported_claims"] = sum(score < SUPPORTED for scores in claims[name] for score in scores)
        means = {kind: [one[kind] for one in rouges] for kind in rouges[0]}
        means |= {"ent_score": [100 * fmean(scores) for scores in papers[name]]}
        means |= {"words": [len(p[2].split()) for p in pairs], "copy_rate": [copy_rate(p[0], p[2]) for p in pairs]}
        lines.append(line | {kind: round(fmean(own), 2) for kind, own in means.items() if own} | _counts(endings))
    lines[list(systems).index("full")]["flagged"] = sum(map(flags, tried, gates))
    yield lines

    def gain(other: str, sources: str, chosen: Sequence[bool]) -> Iterator[Line]:
        if gains := [a - b for a, b, keep in zip(support["full"], support[other], chosen, strict=True) if keep]:
            figures = {"gain": mean_with_interval(gains, seed), "p": round(paired_p_value(gains, seed), 4)}
            yield {"full_against": other, "sources": sources, "count": len(gains), **figures}

    asked = list(map(asks, tried, gates))
    groups = {"all": [True] * len(asked), "asked": asked, "not asked": [not one for one in asked]}
    others = (name for name in systems if name != "full")
    yield [line for name in others for group in groups.items() for line in gain(name, *group)]
