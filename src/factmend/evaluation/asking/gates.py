"""Which sources a gate asks about, and the choice of a gate on dev sources."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import product
from statistics import fmean

from factmend.errors import InputError
from factmend.evaluation.asking.trials import Trial
from factmend.summarizing.drafting import Draft, decide
from factmend.summarizing.settings import Gate

STEPS = [step / 20 for step in range(21)]


def _doubt(draft: Draft) -> float:
    assert draft.uncertainty is not None
    return draft.uncertainty


def asks(trial: Trial, gate: Gate) -> bool:
    return any(decide(draft, gate, partial(_doubt, draft)) == "ask" for draft in trial.drafts)


def flags(trial: Trial, gate: Gate) -> bool:
    """Whether the gate opens, be there a weak sentence to ask about or not."""
    return asks(trial, gate) or any(_doubt(draft) >= gate.threshold for draft in trial.drafts)


def entropy(trial: Trial) -> float:
    return max(-sum(weight * math.log(weight) for weight in draft.weights if weight) for draft in trial.drafts)


def best_gate(trials: Sequence[Trial], start: Gate, band: tuple[float, float]) -> Gate:
    """The best expected support inside the band of ask rates. Of near ties, the one nearest its middle."""
    seen = sorted({_doubt(draft) for trial in trials for draft in trial.drafts})
    thresholds = [round(seen[int(step * (len(seen) - 1))], 3) for step in STEPS[::2]]
    scored: list[tuple[float, float, int, Gate]] = []
    for threshold, floor, below in product(thresholds, STEPS, STEPS):
        if floor <= below:
            gate = Gate(threshold=threshold, support_floor=floor, ask_below=below, min_pool=start.min_pool)
            asked = [asks(trial, gate) for trial in trials]
            endings = (trial.endings["asked" if a else "unasked"] for trial, a in zip(trials, asked, strict=True))
            if band[0] <= fmean(asked) <= band[1]:
                support = round(fmean(ending.own_support for ending in endings), 2)
                scored.append((support, -abs(fmean(asked) - fmean(band)), -len(scored), gate))
    if not scored:
        raise InputError(f"no gate asks about {band[0]:.0%} to {band[1]:.0%} of these {len(trials)} sources")
    return max(scored)[-1]
