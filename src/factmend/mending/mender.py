"""`Mender`: checks summaries against their sources, and fixes them."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any, Self, cast

from pydantic import Field

from factmend.errors import InputError, ModelError
from factmend.mending.rounds import Revision
from factmend.models.base import Corrector, Finding, Identifier
from factmend.models.checkpoint import MODELS, SHIPPED, find_checkpoint, load_checkpoint, read_settings
from factmend.models.runtime import pick_device
from factmend.readers.sources import SourceLike, read_case
from factmend.settings import Settings
from factmend.text.rows import NotChecked, Result, RowId, checked
from factmend.text.source import Case
from factmend.text.spans import Span

Row = Mapping[str, Any] | Sequence[Any] | NotChecked
ROWS_PER_CHUNK = 256
CHARACTERS_PER_CHUNK = 200_000  # so that long rows give results as soon as short ones
ReadRow = tuple[RowId, Case] | NotChecked


class MendingSettings(Settings):
    max_rounds: int = Field(1, ge=1)
    flag_threshold: float | None = Field(None, ge=0, le=1)  # none: the identifier's own
    edit_threshold: float | None = Field(None, ge=0, le=1)  # none: the corrector's own


def _checkpoint(path: Path | str | None, role: str, method: str) -> Path:
    folder = SHIPPED if path is None else find_checkpoint(path)
    kind = read_settings(folder).kind
    if not hasattr(MODELS[kind], method):
        raise ModelError(f"{folder} holds a {kind}, which cannot be the {role}")
    return folder


def _read(row: Row, position: int) -> ReadRow:
    if isinstance(row, NotChecked):
        return row
    row_id = row.get("id", position) if isinstance(row, Mapping) else position
    try:
        if isinstance(row, Mapping):
            return row_id, read_case(row.get("source"), row.get("summary"))
        if isinstance(row, Sequence) and not isinstance(row, str) and len(row) == 2:
            return row_id, read_case(*row)
        raise InputError("a row is a (source, summary) pair, or a mapping with those keys")
    except InputError as error:
        return NotChecked(row_id, str(error))


def _next_chunk(rows: Iterator[ReadRow]) -> list[ReadRow]:
    chunk, size = [], 0
    for row in islice(rows, ROWS_PER_CHUNK):
        chunk.append(row)
        size += len(row[1].source.text) + len(row[1].summary) if isinstance(row, tuple) else 0
        if size >= CHARACTERS_PER_CHUNK:
            break
    return chunk


class Mender:
    """An identifier decides and marks; a corrector edits what was marked. Calls from several threads take turns."""

    def __init__(
        self,
        identifier: Identifier,
        corrector: Corrector | Callable[[], Corrector],
        settings: MendingSettings | None = None,
    ) -> None:
        self.identifier, self._corrector, self.settings = identifier, corrector, settings or MendingSettings()
        self._turn = Lock()

    @classmethod
    def load(
        cls,
        identifier: Path | str | None = None,
        corrector: Path | str | None = None,
        *,
        device: str | None = None,
        fast: bool = False,
        **settings: Any,
    ) -> Self:
        """Load two checkpoint folders; the shipped editor fills a role not given.

        `fast` leaves out the editor's reviewer. `MendingSettings` lists the rest.
        """
        chosen, place = MendingSettings.read(settings), pick_device(device)
        first, second = (
            _checkpoint(identifier, "identifier", "identify"),
            _checkpoint(corrector, "corrector", "correct"),
        )
        load: Callable[[Path], Any] = cache(lambda folder: load_checkpoint(folder, place, fast or folder != first))
        return cls(load(first), partial(load, second), chosen)

    @cached_property
    def corrector(self) -> Corrector:
        """Loaded when it first has work to do: a check needs none."""
        return self._corrector if isinstance(self._corrector, Corrector) else self._corrector()

    def check(self, source: SourceLike, summary: str) -> Result:
        """The verdict and the wrong spans, with nothing edited."""
        return replace(checked(self.check_many([(source, summary)])[0]), id=None)

    def fix(self, source: SourceLike, summary: str) -> Result:
        return replace(checked(self.fix_many([(source, summary)])[0]), id=None)

    def find(self, cases: Sequence[Case]) -> list[Finding]:
        """The identifier's findings as they are, before any threshold."""
        with self._turn:
            return self.identifier.identify(cases)

    def suggest(self, source: SourceLike, summary: str) -> list[Span]:
        """The most doubtful spans with their likeliest edits, whatever the thresholds."""
        case = read_case(source, summary)
        with self._turn:
            return self._correct([Revision(case)], [self.identifier.identify([case])[0].spans])[0][0]

    def check_many(self, pairs: Iterable[Row]) -> list[Result | NotChecked]:
        return list(self.stream(pairs, edit=False))

    def fix_many(self, pairs: Iterable[Row]) -> list[Result | NotChecked]:
        """One outcome for each (source, summary) pair, or each mapping with `id`, `source` and `summary`."""
        return list(self.stream(pairs))

    def stream(self, rows: Iterable[Row], edit: bool = True) -> Iterator[Result | NotChecked]:
        """Outcomes in the rows' order, in constant memory. A row without an id is named by its position."""
        read = (_read(row, position) for position, row in enumerate(rows))
        while chunk := _next_chunk(read):
            with self._turn:
                revisions = iter(self._revise([row[1] for row in chunk if isinstance(row, tuple)], edit))
            yield from (next(revisions).result(row[0]) if isinstance(row, tuple) else row for row in chunk)

    def _revise(self, cases: Sequence[Case], edit: bool) -> list[Revision]:
        revisions = active = [Revision(case) for case in cases]
        for _ in range(self.settings.max_rounds if edit else 1):
            if not (flagged := self._identify(active)):
                break
            active, spans = [revision for revision, _ in flagged], [spans for _, spans in flagged]
            spans, threshold = self._correct(active, spans) if edit else (spans, math.inf)
            active = [revision for revision, own in zip(active, spans, strict=True) if revision.apply(own, threshold)]
        return revisions

    def _identify(self, revisions: Sequence[Revision]) -> list[tuple[Revision, list[Span]]]:
        chosen = self.settings.flag_threshold
        threshold = self.identifier.flag_threshold if chosen is None else chosen
        findings = zip(revisions, self.identifier.identify([revision.current for revision in revisions]), strict=True)
        return [
            (revision, finding.spans) for revision, finding in findings if revision.decide(finding.score, threshold)
        ]

    def _correct(self, revisions: Sequence[Revision], spans: list[list[Span]]) -> tuple[list[list[Span]], float]:
        """The spans with their proposed edits, and how sure an edit must be."""
        corrector, chosen = self.corrector, self.settings.edit_threshold
        if cast(object, corrector) is not self.identifier:  # a model in both roles has proposed its edits already
            spans = corrector.correct([revision.current for revision in revisions], spans)
        return spans, corrector.edit_threshold if chosen is None else chosen
