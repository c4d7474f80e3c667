"""Shares a mender's rows among the processes of a Lightning strategy. The first process leads, and alone writes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from lightning import Fabric
from torch import distributed

from factmend.errors import SettingsError, one_line
from factmend.mending.mender import Mender
from factmend.mending.rounds import Revision
from factmend.settings import Settings
from factmend.text.source import Case


class TeamSettings(Settings):
    accelerator: str = "auto"
    devices: int | str | list[int] = 1
    num_nodes: int = 1
    strategy: str = "auto"


class _Member(Mender):
    fabric: Fabric

    def _share(self, cases: Sequence[Case], edit: bool) -> list[Revision]:
        rank, size = self.fabric.global_rank, self.fabric.world_size
        shares: list[Any] = [None] * size
        distributed.all_gather_object(shares, super()._revise(cases[rank::size], edit))
        return [shares[nth % size][nth // size] for nth in range(len(cases))]

    def _revise(self, cases: Sequence[Case], edit: bool) -> list[Revision]:
        return self._share(*self.fabric.broadcast((cases, edit)))

    def follow(self) -> None:
        order: Any
        while (order := self.fabric.broadcast(None)) is not None:
            self._share(*order)


@contextmanager
def team_mender(team: TeamSettings, **options: Any) -> Iterator[Mender | None]:
    """The leader gets a mender. Each other process works until the leader is done, and then gets None."""
    if team == TeamSettings():
        yield Mender.load(**options)
        return
    try:
        fabric = Fabric(**dict(team))
    except (ValueError, RuntimeError) as error:
        raise SettingsError(f"bad trainer setting: {one_line(error)}") from error
    fabric.launch()
    options["device"] = str(fabric.device)
    if fabric.world_size == 1:
        yield Mender.load(**options)
        return
    member = _Member.load(**options)
    member.fabric = fabric
    if fabric.is_global_zero:
        try:
            yield member
        finally:
            fabric.broadcast(None)
    else:
        member.follow()
        yield None
