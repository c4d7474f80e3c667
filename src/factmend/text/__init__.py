"""Spans, edits, turns, sentences, windows and guidance formats. Nothing here imports torch."""
