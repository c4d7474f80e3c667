"""Finds factual errors in summaries, fixes them with the smallest edit and shows the evidence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from factmend.errors import FactmendError

if TYPE_CHECKING:
    from factmend.mending.mender import Mender
    from factmend.summarizing.summarizer import Summarizer

__all__ = ["FactmendError", "Mender", "Summarizer"]
_NEED_TORCH = {"Mender": "factmend.mending.mender", "Summarizer": "factmend.summarizing.summarizer"}


def __getattr__(name: str) -> Any:
    if name not in _NEED_TORCH:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_NEED_TORCH[name]), name)
