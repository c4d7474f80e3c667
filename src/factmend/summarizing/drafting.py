"""Everything before the question, for one source or one part of a long one."""

from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean

from factmend.errors import InputError
from factmend.models.pretrained import Writer
from factmend.summarizing.gate import Hotspot, agreement_graph, find_hotspot, uncertainty, weights_of
from factmend.summarizing.repair import Repair
from factmend.summarizing.sampling import Candidate, deduplicate, draw
from factmend.summarizing.settings import Gate, SummarizerSettings
from factmend.summarizing.support import Support, claims_of


@dataclass
class Draft:
    """It is also the decision trace."""

    candidates: list[Candidate]
    weights: list[float]
    greedy: str | None
    direct: str  # the best-supported summary, before any question
    support: float
    hotspot: Hotspot | None = None
    uncertainty: float | None = None  # none where it could not have changed the decision
    decision: str = "supported"  # or small_pool, agreement, ask
    repairs: list[Repair] = field(default_factory=list)


def _best_supported(choices: list[str], support: Support, tolerance: float) -> tuple[str, float]:
    """The first choice whose support is within the tolerance of the best."""
    (first,) = support.of_summaries(choices[:1])
    scores = [first] if first >= 1 - tolerance else support.of_summaries(choices)  # no support is over 1
    return next(choice for choice in zip(choices, scores, strict=False) if choice[1] >= max(scores) - tolerance)


def measure_doubt(draft: Draft, support: Support, settings: SummarizerSettings) -> float:
    if draft.uncertainty is None:
        graph = agreement_graph(draft.candidates, support.entail)
        draft.uncertainty = uncertainty(draft.candidates, graph, settings.normalise_agreement)
    return draft.uncertainty


def decide(draft: Draft, gate: Gate, doubt: Callable[[], float]) -> str:
    """The cheap reasons come first, since the agreement graph takes two entailments for each pair of samples."""
    if len(draft.candidates) < gate.min_pool:
        return "small_pool"
    if not draft.hotspot or draft.hotspot.support >= gate.ask_below:
        return "supported"
    return "ask" if draft.hotspot.support < gate.support_floor or doubt() >= gate.threshold else "agreement"


def write_draft(prompt: str, writer: Writer, support: Support, settings: SummarizerSettings) -> Draft:
    """Samples cost most of the time, and are drawn only where the greedy summary leaves a doubt."""
    if settings.keep_greedy_from is not None:
        for text in draw(writer, prompt, 0, settings)[0]:
            if min(scores := support.of_claims(claims_of(text))) >= settings.keep_greedy_from:
                return Draft([], [], text, text, fmean(scores), find_hotspot([text], [1.0], support))
    return _sampled_draft(prompt, writer, support, settings)


def _sampled_draft(prompt: str, writer: Writer, support: Support, settings: SummarizerSettings) -> Draft:
    fresh = 0 if settings.rank_all else 1
    greedy, samples = draw(writer, prompt, settings.attempts + fresh, settings)
    pool = deduplicate(samples[: settings.attempts], support.embed, settings)
    by_likelihood = sorted(pool, key=lambda candidate: -candidate.log_probability)
    ranked = by_likelihood if settings.rank_all else by_likelihood[:1] + samples[settings.attempts :]
    if not (choices := greedy + [candidate.text for candidate in ranked]):
        raise InputError("the writer produced no whole sentence for this source")
    direct, score = _best_supported(choices, support, settings.rank_tolerance)
    draft = Draft(pool, weights_of(pool).tolist(), next(iter(greedy), None), direct, score)

    gate = settings.gate_for(support.source)
    if settings.hotspot_in_output:
        draft.hotspot = find_hotspot([direct], [1.0], support)
    elif measure_doubt(draft, support, settings) < gate.threshold:  # here the graph is the cheaper of the two
        draft.decision = "agreement"
        return draft
    else:
        draft.hotspot = find_hotspot([candidate.text for candidate in pool], draft.weights, support)
    draft.decision = decide(draft, gate, lambda: measure_doubt(draft, support, settings))
    return draft
