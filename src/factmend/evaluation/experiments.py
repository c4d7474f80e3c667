"""Runs the experiment that `eval.py` was asked for, and writes its table and its plot."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from matplotlib.figure import Figure as Plot
from rich.table import Table

from factmend.errors import ModelError, SettingsError
from factmend.evaluation.asking.run import calibrate_gates, compare, read_sources
from factmend.evaluation.asking.trials import Trials
from factmend.evaluation.grid import Grid
from factmend.evaluation.run import EvaluationSettings, sets_for
from factmend.evaluation.sheets import BLANK, SHEETS, read_ratings, write_sheet
from factmend.evaluation.tables import TABLES, Experiment, Line
from factmend.mending.mender import Mender
from factmend.metrics.report import Figure
from factmend.models.checkpoint import SHIPPED, find_checkpoint, version_of
from factmend.readers.spreadsheets import write_csv
from factmend.summarizing.summarizer import Summarizer


def _plot_iterations(lines: list[Line], path: Path) -> None:
    names = [name for name in ("correction_ratio", "rouge_l") if name in lines[0]]
    plot = Plot(figsize=(10, 4), layout="constrained")
    for nth, name in enumerate(names, 1):
        axes = plot.add_subplot(1, len(names), nth, xlabel="rounds", ylabel=name, xticks=range(1, 6))
        for system in dict.fromkeys(line["system"] for line in lines):
            own = [line for line in lines if line["system"] == system]
            label = system if nth == 1 else None
            axes.plot([line["rounds"] for line in own], [line[name].value for line in own], "o-", label=label)
    plot.legend(loc="outside right center")
    plot.savefig(path)


def _plot_factuality(lines: list[Line], path: Path) -> None:
    plot = Plot(figsize=(7, 4), layout="constrained")
    axes = plot.add_subplot(xlabel="summaries rated factual (%)", xlim=(0, 100))
    axes.barh([line["about"] for line in lines[:-1]], [line["factual"] for line in lines[:-1]])
    plot.savefig(path)


PLOTS = {"iterations": _plot_iterations, "factuality": _plot_factuality}


def _flat(line: Line) -> Iterator[tuple[str, object]]:
    for name, value in line.items():
        if isinstance(value, Figure):
            yield from (
                (name + end, round(n, 2)) for end, n in zip(("", "_low", "_high"), vars(value).values(), strict=True)
            )
        else:
            yield name, value


def _publish(name: str, title: str, lines: list[Line], folder: Path) -> Table:
    if not lines:
        raise ModelError(f"none of the models that the {name} table needs is there")
    folder.mkdir(parents=True, exist_ok=True)
    flat = [dict(_flat(line)) for line in lines]
    write_csv(folder / f"{name}.csv", dict.fromkeys(column for line in flat for column in line), flat)
    if name in PLOTS:
        PLOTS[name](lines, folder / f"{name}.png")
    columns = list(dict.fromkeys(column for line in lines for column in line))
    table = Table(*columns, title=f"{name}: {title}", caption=str(folder / f"{name}.csv"))
    for line in lines:
        table.add_row(*("" if line.get(column) is None else str(line[column]) for column in columns))
    return table


def _chosen(given: str | list[str] | None, known: Mapping[str, object], kind: str) -> list[str]:
    names = [given] if isinstance(given, str) else given or []
    if unknown := [name for name in names if name not in known]:
        raise SettingsError(f"no {kind} is called {unknown[0]!r}; choose from {', '.join(known)}")
    return names


def _run_asking(settings: EvaluationSettings, files: list[Path]) -> Iterator[Table | str]:
    asking, folder = settings.asking, settings.output or Path("runs", "asking")
    split = "dev" if asking.calibrate else settings.split or "test"
    sets = {file.name.partition(".")[0]: read_sources(file, split, settings.limit) for file in files}
    roles = settings.identifier, settings.corrector
    mender = Mender.load(*roles, device=settings.device) if any(roles) else None
    summarizer = Summarizer.load(mender, preset=asking.preset, calibration=asking.calibration, device=settings.device)
    versions = [version_of(find_checkpoint(role or SHIPPED)) for role in roles]
    trials = Trials(summarizer, versions, asking, folder / "trials")
    if asking.calibrate:
        calibrate_gates(trials, list(sets.values()), asking.band, folder / "gate.json")
        yield f"Wrote {folder / 'gate.json'}"
        return
    for title, sources in sets.items():
        tables = compare(trials, sources, asking.ent_score_sources, settings.seed)
        for name, lines in zip(("systems", "gains"), tables, strict=True):
            yield _publish(name, f"{title} {split}, {len(sources)} sources", lines, folder / f"{title}_{split}")


def run_experiments(settings: EvaluationSettings) -> Iterator[Table | str]:
    if files := settings.asking.file:
        yield from _run_asking(settings, files if isinstance(files, list) else [files])
        return
    if settings.ratings:
        name, lines = read_ratings(settings.ratings)
        yield _publish(name, "percent of items, by majority", lines, settings.output or settings.ratings / "results")
        return
    tables, sheets = _chosen(settings.table, TABLES, "table"), _chosen(settings.sheet, SHEETS, "sheet")
    if settings.models is None and (tables or sheets != ["vetting"]):
        raise SettingsError("set models=DIR, a folder of runs that are each named for their model")
    folder = settings.output or (settings.models or Path("runs")) / "tables"
    grid = Grid(settings.models, folder / "predictions", settings.device)
    for title, rows in sets_for(settings).items():
        run = Experiment(grid, rows, settings)
        for name in tables:
            yield _publish(name, f"{title}, {len(rows)} rows", list(TABLES[name](run)), folder / title)
        for name in sheets:
            write_sheet(name, run, folder / title / name)
            yield f"Give each person a copy of {folder / title / name / BLANK}"
