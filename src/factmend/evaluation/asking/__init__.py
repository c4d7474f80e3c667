"""EitherOr: the benchmark for what a question adds to a summary."""
