"""Reads sources, rows and corpora from files."""
