"""Intervals and paired tests for figures that are a mean over sources."""

from collections.abc import Sequence

import numpy as np

from factmend.metrics.report import Figure

BOOTSTRAPS, PERMUTATIONS = 5000, 10_000


def mean_with_interval(values: Sequence[float], seed: int = 0) -> Figure:
    means = np.random.default_rng(seed).choice(values, (BOOTSTRAPS, len(values))).mean(axis=1)
    return Figure(float(np.mean(values)), *map(float, np.percentile(means, [2.5, 97.5])))


def paired_p_value(differences: Sequence[float], seed: int = 0) -> float:
    """Two-sided, by flipping the sign of each source's difference."""
    signs = np.random.default_rng(seed).choice([-1, 1], (PERMUTATIONS, len(differences)))
    as_large = np.abs(signs @ np.asarray(differences)) >= abs(sum(differences)) - 1e-9
    return float((as_large.sum() + 1) / (PERMUTATIONS + 1))
