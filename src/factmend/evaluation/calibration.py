"""Fits an editor's score and its two thresholds to labelled rows."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from factmend.errors import InputError, ModelError
from factmend.evaluation.run import predict, read_sets
from factmend.mending.mender import Mender
from factmend.models.checkpoint import SHIPPED, find_checkpoint, read_settings, write_settings
from factmend.models.editor import EditorSettings
from factmend.settings import Settings
from factmend.text.rows import LabelledRow, Result

Floats = NDArray[np.float64]
THRESHOLDS = np.arange(5, 100) / 100
MIN_CLEAN_ROWS = 200  # fewer cannot show that a lower edit threshold is safe


class CalibrationSettings(Settings):
    checkpoint: Path
    file: Path | list[Path]
    split: str | None
    limit: int | None = Field(ge=1)
    max_clean_changed: float = Field(ge=0, le=100)
    device: str | None


def fit_thresholds(
    scores: Floats, surest_edits: Floats, is_wrong: NDArray[np.bool_], files: NDArray[np.int_], max_clean_changed: float
) -> tuple[float, float]:
    """The flag threshold with the best mean balanced accuracy, and the lowest edit threshold that is safe enough."""
    groups = 2 * files + is_wrong
    weights = 1 / np.bincount(groups)[groups]  # each file counts alike, and so do its clean and its wrong rows
    accuracy = [weights[(scores >= threshold) == is_wrong].sum() for threshold in THRESHOLDS]
    smooth = np.convolve(np.pad(accuracy, 3, mode="edge"), np.ones(7), mode="valid")  # a lone peak is noise
    flag = min(THRESHOLDS[np.isclose(smooth, smooth.max())], key=lambda threshold: abs(threshold - 0.5))
    at_risk = np.where(scores >= flag, surest_edits, 0)[~is_wrong]
    safe = (threshold for threshold in THRESHOLDS if 100 * (at_risk >= threshold).mean() <= max_clean_changed)
    return float(flag), float(next(safe, 1.0))


def calibrate(settings: CalibrationSettings) -> EditorSettings:
    sets = read_sets(settings.file, settings.split, settings.limit)
    return calibrate_on(sets, find_checkpoint(settings.checkpoint), settings.max_clean_changed, settings.device)


def calibrate_on(
    sets: dict[str, list[LabelledRow]], folder: Path, max_clean_changed: float = 2.0, device: str | None = None
) -> EditorSettings:
    """Write the fitted values into the checkpoint, and return its new settings."""
    model = read_settings(folder)
    if not isinstance(model, EditorSettings):
        raise ModelError(f"{folder} holds a {model.kind}; only an editor can be calibrated")
    if folder.resolve() == SHIPPED.resolve():
        raise ModelError(f"the shipped editor is left as it is; calibrate a copy of {folder}")
    mender = Mender.load(folder, folder, device=device, flag_threshold=0, edit_threshold=0)
    rows = [
        (outcome.score, max((s.edit_confidence or 0 for s in outcome.spans), default=0), not gold.consistent, nth)
        for nth, (name, golds) in enumerate(sets.items())
        for gold, outcome in zip(golds, predict(mender, golds, name), strict=True)
        if isinstance(outcome, Result)
    ]
    if len({row[2] for row in rows}) < 2:
        raise InputError("calibration needs both clean and wrong rows")
    scores, surest_edits, is_wrong, files = map(np.array, zip(*rows, strict=True))

    old_slope, old_intercept = model.calibration
    log_odds = (logit(scores.clip(1e-12, 1 - 1e-12)) - old_intercept) / old_slope
    weights = len(files) / len(sets) / np.bincount(files)[files]
    platt = LogisticRegression().fit(log_odds[:, None], is_wrong, sample_weight=weights)
    slope, intercept = float(platt.coef_[0, 0]), float(platt.intercept_[0])
    if slope <= 0:
        raise InputError("the model scores these wrong rows no higher than the clean ones; it is left as it was")
    calibrated = expit(slope * log_odds + intercept)
    flag, edit = fit_thresholds(calibrated, surest_edits, is_wrong, files, max_clean_changed)
    if (~is_wrong).sum() < MIN_CLEAN_ROWS:
        edit = max(edit, model.edit_threshold)
    model = model.changed(calibration=(slope, intercept), flag_threshold=flag, edit_threshold=edit)
    write_settings(model, folder)
    return model
