"""The `factmend` command."""

import atexit
import gc
import io
import json
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from factmend.cli.terminal import errors, output, printable
from factmend.errors import FactmendError, InputError

app = typer.Typer(
    help="Finds factual errors in summaries, fixes them with the smallest edit and shows the evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COULD_NOT_RUN = 2


class Preset(StrEnum):
    default = "default"
    paper = "paper"


SourceFile = Annotated[
    Path | None, typer.Argument(help="A text, a transcript or a chat export; - reads standard input.")
]
Summary = Annotated[str | None, typer.Option(help="The summary's text.")]
SummaryFile = Annotated[Path | None, typer.Option(help="A text file with the summary.")]
InputRows = Annotated[Path | None, typer.Option("--input", help="JSON Lines, CSV or Parquet, in place of SOURCE.")]
OutputRows = Annotated[Path | None, typer.Option("--output", help="Where the results of --input go.")]
Column = Annotated[str, typer.Option(help="With --input, this column's name.")]
PresetName = Annotated[Preset, typer.Option(help="paper has the clarification paper's models.")]
Calibration = Annotated[Path | None, typer.Option(help="A gate.json, in place of the preset.")]
IdentifierFolder = Annotated[Path | None, typer.Option(help="An identifier's checkpoint folder or hub name.")]
CorrectorFolder = Annotated[Path | None, typer.Option(help="A corrector's checkpoint folder or hub name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Fast = Annotated[bool, typer.Option("--fast", help="Leave out the large model that reviews unsure summaries.")]
Device = Annotated[str | None, typer.Option(help="cpu, cuda or mps. By default the best there is.")]
Threshold = Annotated[float | None, typer.Option(help="From 0 to 1. By default the checkpoint's own.")]
Overrides = Annotated[list[str] | None, typer.Argument(help="Hydra overrides, such as data=demo.")]
ShowConfig = Annotated[bool, typer.Option(help="Print every setting, and stop.")]


@app.command("check", help="Find a summary's errors and edit nothing. Exit 0 clean, 1 flagged, 2 could not check.")
@app.command("fix", help="Find a summary's errors and fix them.")
def mend(
    context: typer.Context,
    source: SourceFile = None,
    summary: Summary = None,
    summary_file: SummaryFile = None,
    input_rows: InputRows = None,
    output_rows: OutputRows = None,
    id_column: Column = "id",
    source_column: Column = "source",
    summary_column: Column = "summary",
    identifier: IdentifierFolder = None,
    corrector: CorrectorFolder = None,
    as_json: AsJson = False,
    html: Annotated[Path | None, typer.Option(help="Also write a review page that stands alone.")] = None,
    max_rounds: Annotated[int, typer.Option(help="Check and fix the fixed summary again, up to this many times.")] = 1,
    flag_threshold: Threshold = None,
    edit_threshold: Threshold = None,
    fast: Fast = False,
    device: Device = None,
) -> None:
    from factmend.cli import mending
    from factmend.cli.inputs import require_one_input

    require_one_input(source, input_rows, output_rows)
    models = {"identifier": identifier, "corrector": corrector, "device": device, "fast": fast}
    options = {**models, "max_rounds": max_rounds, "flag_threshold": flag_threshold, "edit_threshold": edit_threshold}
    job = mending.Job(options, edit=context.info_name == "fix", as_json=as_json)
    if source:
        raise typer.Exit(job.one(source, summary, summary_file, html))
    assert input_rows
    if summary is not None or summary_file or html:
        raise InputError("--summary, --summary-file and --html go with one SOURCE, not with --input")
    columns = {"id": id_column, "source": source_column, "summary": summary_column}
    raise typer.Exit(job.many(input_rows, output_rows, columns))


@app.command()
def summarize(
    source: SourceFile = None,
    input_rows: InputRows = None,
    output_rows: OutputRows = None,
    id_column: Column = "id",
    source_column: Column = "source",
    identifier: IdentifierFolder = None,
    corrector: CorrectorFolder = None,
    preset: PresetName = Preset.default,
    calibration: Calibration = None,
    ask: Annotated[bool, typer.Option(help="Ask one question when unsure. With --input nothing is asked.")] = True,
    as_json: AsJson = False,
    seed: int = 0,
    device: Device = None,
) -> None:
    """Write a summary, asking one question when unsure."""
    from factmend.cli import summarizing
    from factmend.cli.inputs import require_one_input

    require_one_input(source, input_rows, output_rows)
    job = summarizing.Job(identifier, corrector, preset.value, calibration, seed, device, as_json)
    if source:
        raise typer.Exit(job.one(source, ask))
    assert input_rows
    raise typer.Exit(job.many(input_rows, output_rows, {"id": id_column, "source": source_column}))


@app.command()
def answer(
    saved: Annotated[Path, typer.Argument(help="What summarize --no-ask --json printed; - reads standard input.")],
    reply: Annotated[str, typer.Argument(help="One of the options, or a correction.")],
    identifier: IdentifierFolder = None,
    corrector: CorrectorFolder = None,
    preset: PresetName = Preset.default,
    calibration: Calibration = None,
    as_json: AsJson = False,
    device: Device = None,
) -> None:
    """Answer a summary's open question."""
    from factmend.cli import summarizing

    raise typer.Exit(
        summarizing.Job(identifier, corrector, preset.value, calibration, 0, device, as_json).answer(saved, reply)
    )


@app.command()
def serve(
    host: Annotated[str, typer.Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    token: Annotated[str | None, typer.Option(envvar="FACTMEND_TOKEN", help="What clients send as Bearer.")] = None,
    max_queue: Annotated[int, typer.Option(help="Requests that may wait; more get 503.")] = 256,
    identifier: IdentifierFolder = None,
    corrector: CorrectorFolder = None,
    preset: PresetName = Preset.default,
    calibration: Calibration = None,
    fast: Fast = False,
    device: Device = None,
) -> None:
    """Serve the review page and an HTTP API."""
    from factmend.cli import serving

    settings = {"host": host, "port": port, "token": token or None, "max_queue": max_queue}
    serving.serve(settings, identifier, corrector, preset.value, calibration, fast, device)


@app.command("calibrate", help="Fit an editor's score and thresholds: checkpoint=DIR file=LABELLED.jsonl")
@app.command("predict", help="Fix a file of rows on several devices: input=FILE output=FILE trainer.devices=2")
@app.command("eval", help="Score an identifier and a corrector: identifier=DIR corrector=DIR file=LABELLED.jsonl")
@app.command("train", help="Train a model: model=joint_identifier data=samsum output=DIR")
@app.command("either-or", help="Build the benchmark for the summarizer's questions: output=DIR")
@app.command("prepare", help="Write corrupted copies of a corpus: data=samsum output=DIR")
def run_configured(context: typer.Context, overrides: Overrides = None, show_config: ShowConfig = False) -> None:
    from factmend.cli import configured

    name = str(context.info_name).replace("-", "_")
    config = configured.read_config(name, overrides or [])
    if show_config:
        output.print(json.dumps(config, indent=2))
    else:
        configured.RUNS[name](config)


def main(arguments: Sequence[str] | None = None) -> None:
    # torch and transformers make a million lasting objects, which the collector would search again and again.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal's encoding may lack a user's characters
    try:
        app(arguments, prog_name="factmend")
    except (FactmendError, OSError) as error:
        errors.print(f"error: {printable(' '.join(str(error).splitlines()))}", style="red")
        sys.exit(COULD_NOT_RUN)
    except Exception:
        # A fault of ours must not exit with 1, which `check` keeps for "flagged".
        sys.excepthook(*sys.exc_info())
        sys.exit(COULD_NOT_RUN)
