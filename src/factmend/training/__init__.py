"""Data preparation and the run behind train.py."""
