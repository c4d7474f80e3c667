"""A folder of trained models, and the systems that can be put together from them."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter

from factmend.errors import ModelError
from factmend.evaluation.run import predict
from factmend.mending.mender import Mender, MendingSettings
from factmend.models.base import Finding
from factmend.models.checkpoint import MANIFEST, SHIPPED, find_checkpoint, load_checkpoint, version_of
from factmend.models.runtime import pick_device
from factmend.readers.files import read_rows, write_rows
from factmend.readers.sources import read_source
from factmend.storage import fingerprint
from factmend.text.rows import LabelledRow, NotChecked, Result
from factmend.text.source import Case
from factmend.text.spans import Span

Output = TypeVar("Output")
FEC, GOLD, EDITOR, NOTHING, COMBINED = "fec_corrector", "gold", "shipped", "nothing", "_combined"
IDENTIFIERS = ("token_identifier", "joint_identifier", "generative_tag_identifier", "generative_list_identifier")
GUIDED = ("tag_corrector", "list_corrector")
# As in the paper, a generative identifier guides the corrector of its own format.
PAIRS = (*product(IDENTIFIERS[:2], GUIDED), *zip(IDENTIFIERS[2:], GUIDED, strict=True))
_OUTCOMES = TypeAdapter(list[Result | NotChecked])


@dataclass(frozen=True)
class System:
    identifier: str
    corrector: str | None = None  # none: it only checks
    rounds: int = 1

    def __str__(self) -> str:
        roles = dict.fromkeys(filter(None, (self.identifier, self.corrector)))
        return " + ".join(name.replace("_identifier", "").replace("_corrector", "") for name in roles)


def _remembering(memory: dict[Any, Output], keys: Sequence[Hashable], run: Callable[[Any], Any]) -> list[Output]:
    if new := [key for key in dict.fromkeys(keys) if key not in memory]:
        memory.update(zip(new, run(new), strict=True))
    return [memory[key] for key in keys]


class _Remembered:
    """A model that loads when first needed, and works out no case twice: many systems share each one."""

    def __init__(self, load: Callable[[], Any]) -> None:
        self.model = cache(load)
        self._findings: dict[Case, Finding] = {}
        self._edits: dict[Any, list[Span]] = {}

    @property
    def flag_threshold(self) -> float:
        return self.model().flag_threshold

    @property
    def edit_threshold(self) -> float:
        return self.model().edit_threshold

    def identify(self, cases: Sequence[Case]) -> list[Finding]:
        return _remembering(self._findings, cases, self.model().identify)

    def correct(self, cases: Sequence[Case], flagged: Sequence[Sequence[Span]]) -> list[list[Span]]:
        jobs = list(zip(cases, map(tuple, flagged), strict=True))
        return _remembering(self._edits, jobs, lambda new: self.model().correct(*zip(*new, strict=True)))


class _Gold:
    """Flags the labelled spans, with their replacements hidden."""

    flag_threshold = 0.5

    def __init__(self, rows: Sequence[LabelledRow]) -> None:
        self.spans = {
            Case(read_source(row.source), row.summary): [
                replace(span.unedited(), text=row.summary[span.start : span.end]) for span in row.spans or ()
            ]
            for row in rows
        }

    def identify(self, cases: Sequence[Case]) -> list[Finding]:
        return [Finding(float(bool(self.spans[case])), self.spans[case]) for case in cases]


class Grid:
    """Each subfolder of `folder` is named for its model. Outcomes are kept in `saved`, so that a run resumes."""

    def __init__(self, folder: Path | None, saved: Path, device: str | None) -> None:
        found = {path.name: find_checkpoint(path) for path in folder.iterdir()} if folder and folder.is_dir() else {}
        self.folders = {name: path for name, path in found.items() if (path / MANIFEST).is_file()}
        if folder and not self.folders:
            raise ModelError(f"models={folder} holds no trained model; name each run's folder for its model")
        self.folders[EDITOR], self.saved, self.device = SHIPPED, saved, pick_device(device)
        load = partial(load_checkpoint, device=self.device)
        self.models = {name: _Remembered(partial(load, path)) for name, path in self.folders.items()}

    def has(self, system: System) -> bool:
        return {system.identifier, system.corrector} <= {*self.folders, GOLD, NOTHING, None}

    def outcomes(self, system: System, rows: list[LabelledRow]) -> list[Result | NotChecked]:
        if system.identifier == NOTHING:
            return [Result(row.id, True, 0.0, row.summary, []) for row in rows]
        versions = [version_of(self.folders[name]) for name in vars(system).values() if name in self.folders]
        path = self.saved / f"{fingerprint(system, versions, rows)}.jsonl"
        if path.is_file():
            return _OUTCOMES.validate_python(list(read_rows(path)))
        identifier = _Gold(rows) if system.identifier == GOLD else self.models[system.identifier]
        corrector = self.models[system.corrector or system.identifier]
        mender = Mender(identifier, lambda: corrector, MendingSettings(max_rounds=system.rounds))
        outcomes = predict(mender, rows, str(system), edit=system.corrector is not None)
        write_rows(path, (outcome.to_dict() for outcome in outcomes))
        return outcomes
