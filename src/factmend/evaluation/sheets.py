"""Blinded sheets for people to rate, and what their ratings add up to."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

from factmend.errors import InputError, ModelError
from factmend.evaluation.grid import FEC, NOTHING, System
from factmend.evaluation.tables import EVERY_SYSTEM, Experiment, Line
from factmend.metrics.agreement import krippendorff_alpha, majority
from factmend.readers.files import read_text
from factmend.readers.spreadsheets import csv_rows, write_csv
from factmend.readers.tables import find_column
from factmend.storage import fingerprint, write_json

SOURCES_PER_SHEET, ROWS_TO_VET = 50, 300  # as in the paper
BLANK, KEY = "blank.csv", "key.json"


@dataclass(frozen=True)
class Item:
    shown: dict[str, str]
    counts_for: list[str]  # the systems, or the row, that its rating is about
    meanings: dict[str, str]  # what each allowed rating means, once unblinded


def _some(candidates: list[int], count: int, random: Random) -> list[int]:
    return random.sample(candidates, min(count, len(candidates)))


def side_by_side(run: Experiment, random: Random) -> Iterator[Item]:
    """Each system against FEC, on the wrong summaries that the two correct differently."""
    if not run.grid.has(baseline := System(FEC, FEC)):
        raise ModelError(f"this sheet needs a run called {FEC} among the models")
    theirs = run.corrected(baseline, run.rows)
    for system in filter(run.grid.has, (system for system in EVERY_SYSTEM if system.corrector != FEC)):
        ours = run.corrected(system, run.rows)
        differing = [nth for nth, row in enumerate(run.rows) if not row.consistent and ours[nth] != theirs[nth]]
        for nth in _some(differing, SOURCES_PER_SHEET, random):
            (a, if_a), (b, if_b) = random.sample([(ours[nth], "win"), (theirs[nth], "lose")], 2)
            shown = {"source": run.rows[nth].source, "draft": run.rows[nth].summary, "A": a, "B": b}
            question = {"question": "Which corrects the draft better: A, B or tie?"}
            yield Item(shown | question, [str(system)], {"a": if_a, "b": if_b, "tie": "tie"})


def factuality(run: Experiment, random: Random) -> Iterator[Item]:
    """Each distinct version of the drafts that some system changed."""
    rows = run.drafts()
    texts = {str(s): run.corrected(s, rows) for s in filter(run.grid.has, [System(NOTHING), *EVERY_SYSTEM])}
    changed = [nth for nth in range(len(rows)) if len({own[nth] for own in texts.values()}) > 1]
    for nth in _some(changed, SOURCES_PER_SHEET, random):
        for text in dict.fromkeys(own[nth] for own in texts.values()):
            shown = {"source": rows[nth].source, "summary": text, "question": "Is it factually right: yes or no?"}
            systems = [name for name, own in texts.items() if own[nth] == text]
            yield Item(shown, systems, {"yes": "factual", "no": "not_factual"})


def vetting(run: Experiment, random: Random) -> Iterator[Item]:
    for nth in _some([nth for nth, row in enumerate(run.rows) if not row.consistent], ROWS_TO_VET, random):
        row, question = run.rows[nth], "Is it well formed, and does it contradict the source: yes or no?"
        yield Item({"source": row.source, "summary": row.summary, "question": question}, [str(row.id)], _KEEP)


_KEEP = {"yes": "kept", "no": "dropped"}
SHEETS: dict[str, Callable[[Experiment, Random], Iterator[Item]]] = {
    sheet.__name__: sheet for sheet in (side_by_side, factuality, vetting)
}


def write_sheet(name: str, run: Experiment, folder: Path) -> None:
    if (folder / KEY).exists():
        raise InputError(f"{folder} holds a sheet that may have been rated; set another output=")
    random = Random(run.settings.seed)
    if not (items := list(SHEETS[name](run, random))):
        raise InputError(f"no row suits the {name} sheet")
    random.shuffle(items)
    # The prefix ties a rating to this sheet, and keeps a spreadsheet from reading the name as a number.
    named = {f"item-{fingerprint(items)[:4]}-{nth}": item for nth, item in enumerate(items, 1)}
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(folder / BLANK, ["item", *items[0].shown, "rating"], ({"item": n} | i.shown for n, i in named.items()))
    key = {n: {"counts_for": item.counts_for, "meanings": item.meanings} for n, item in named.items()}
    write_json(folder / KEY, {"sheet": name, "items": key})


def _ratings_in(path: Path, meanings: dict[str, dict[str, str]]) -> dict[str, str]:
    ratings = {}
    for number, row in csv_rows(path, ["item", "rating"]):
        if isinstance(row, str):
            raise InputError(f"{path}: {row}")
        item, rating = (row.get(find_column(row, name) or "", "").strip().lower() for name in ("item", "rating"))
        if item not in meanings or item in ratings:
            raise InputError(f"{path}, row {number}: {item!r} is not on this sheet, or stands twice")
        if rating and rating not in meanings[item]:
            raise InputError(f"{path}, row {number}: rate {', '.join(meanings[item])} or nothing, not {rating!r}")
        ratings[item] = rating and meanings[item][rating]
    return {item: rating for item, rating in ratings.items() if rating}


def read_ratings(folder: Path) -> tuple[str, list[Line]]:
    """Each CSV file in the sheet's folder is one person's. An item goes by its majority."""
    key = json.loads(read_text(folder / KEY, 10**8))
    meanings = {name: item["meanings"] for name, item in key["items"].items()}
    rated = defaultdict(list)
    for path in sorted(folder.glob("*.csv")):
        for item, rating in _ratings_in(path, meanings).items():
            rated[item].append(rating)
    if not rated:
        raise InputError(f"no sheet in {folder} has a rating; save each person's copy of {BLANK} there")
    outcomes = sorted({meaning for allowed in meanings.values() for meaning in allowed.values()}, reverse=True)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for item, ratings in rated.items():
        for name in [*key["items"][item]["counts_for"], "all"]:
            tallies[name][majority(ratings) or ("tie" if "tie" in outcomes else "undecided")] += 1
    lines: list[Line] = [
        {"about": name, "items": tally.total()} | {o: round(100 * tally[o] / tally.total(), 1) for o in outcomes}
        for name, tally in sorted(tallies.items(), key=lambda entry: (entry[0] == "all", entry[0]))
    ]
    alpha = krippendorff_alpha(list(rated.values()))
    lines[-1]["krippendorff_alpha"] = None if alpha is None else round(alpha, 3)
    return key["sheet"], lines
