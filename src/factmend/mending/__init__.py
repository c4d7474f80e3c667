"""Decide, identify, correct, iterate."""
