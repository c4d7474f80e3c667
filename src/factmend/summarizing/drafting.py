"""Everything before the question, for one source or one part of a long one."""

from dataclasses import dataclass, field

from factmend.errors import InputError
from factmend.models.pretrained import Writer
from factmend.summarizing.gate import Hotspot, agreement_graph, find_hotspot, uncertainty, weights_of
from factmend.summarizing.repair import Repair
from factmend.summarizing.sampling import Candidate, deduplicate, draw
from factmend.summarizing.settings import SummarizerSettings
from factmend.summarizing.support import Support, claims_of


@dataclass
class Draft:
    """It is also the decision trace."""

    candidates: list[Candidate]
    weights: list[float]
    direct: str  # the best-supported summary, before any question
    support: float
    uncertainty: float
    decision: str = "agreement"  # or small_pool, supported, ask
    hotspot: Hotspot | None = None
    repairs: list[Repair] = field(default_factory=list)


def write_draft(prompt: str, writer: Writer, support: Support, settings: SummarizerSettings) -> Draft:
    fresh = 0 if settings.rank_all else 1
    greedy, samples = draw(writer, prompt, settings.attempts + fresh, settings)
    pool = deduplicate(samples[: settings.attempts], support.embed, settings)
    by_likelihood = sorted(pool, key=lambda candidate: -candidate.log_probability)
    ranked = by_likelihood if settings.rank_all else by_likelihood[:1] + samples[settings.attempts :]
    choices = greedy + [candidate.text for candidate in ranked]
    if not choices:
        raise InputError("the writer produced no whole sentence for this source")
    scores = support.of_summaries(choices)
    good_enough = max(scores) - settings.rank_tolerance
    direct, score = next(choice for choice in zip(choices, scores, strict=True) if choice[1] >= good_enough)

    doubt = uncertainty(pool, agreement_graph(pool, support.entail), settings.normalise_agreement)
    draft = Draft(pool, weights_of(pool).tolist(), direct, score, doubt)
    if doubt < settings.gate_threshold and min(support.of_claims(claims_of(direct))) >= settings.support_floor:
        return draft
    if len(pool) < settings.min_pool:
        draft.decision = "small_pool"
        return draft
    if settings.hotspot_in_output:
        draft.hotspot = find_hotspot([direct], [1.0], support)
    else:
        draft.hotspot = find_hotspot([candidate.text for candidate in pool], draft.weights, support)
    draft.decision = "ask" if draft.hotspot and draft.hotspot.support < settings.ask_below else "supported"
    return draft
