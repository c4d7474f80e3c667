"""The run behind eval.py."""
