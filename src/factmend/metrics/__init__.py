"""Correction ratio, IDCR, span F1 and the rest, as torchmetrics classes with bootstrap intervals."""

from pathlib import Path

# For `evaluate.load`.
CORRECTION_METRIC = str(Path(__file__).with_name("hub_metric.py"))
