"""The choices of input and output that fix, check and summarize share."""

from pathlib import Path

from factmend.errors import InputError


def require_own_file(option: str, output: Path | None, *inputs: Path | None) -> None:
    if output is None or not output.exists():
        return
    if output.is_dir():
        raise InputError(f"{option} {output} is a folder; name a file")
    for path in inputs:
        if path and path.exists() and output.samefile(path):
            raise InputError(f"{option} would overwrite the input {path}")


def require_one_input(source: Path | None, input_rows: Path | None, output_rows: Path | None) -> None:
    if (source is None) == (input_rows is None):
        raise InputError("give either a SOURCE file or --input")
    if output_rows and input_rows is None:
        raise InputError("--output goes with --input; for one SOURCE, use --json")
    require_own_file("--output", output_rows, input_rows)


def versions_of(*checkpoints: Path | None) -> list[object]:
    from factmend.models.checkpoint import SHIPPED, find_checkpoint, version_of

    return [version_of(find_checkpoint(path or SHIPPED)) for path in checkpoints]
