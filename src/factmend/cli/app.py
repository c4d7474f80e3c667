"""The `factmend` command."""

import json
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from factmend.cli.terminal import errors, output, printable
from factmend.errors import FactmendError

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
InputRows = Annotated[Path | None, typer.Option("--input", help="JSON Lines of rows, in place of SOURCE.")]
OutputRows = Annotated[Path | None, typer.Option("--output", help="Where the results of --input go.")]
IdentifierFolder = Annotated[Path | None, typer.Option(help="An identifier's checkpoint folder.")]
CorrectorFolder = Annotated[Path | None, typer.Option(help="A corrector's checkpoint folder.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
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
    identifier: IdentifierFolder = None,
    corrector: CorrectorFolder = None,
    as_json: AsJson = False,
    max_rounds: Annotated[int, typer.Option(help="Check and fix the fixed summary again, up to this many times.")] = 1,
    flag_threshold: Threshold = None,
    edit_threshold: Threshold = None,
    device: Device = None,
) -> None:
    from factmend.cli import mending
    from factmend.cli.inputs import require_one_input

    require_one_input(source, input_rows, output_rows)
    models = {"identifier": identifier, "corrector": corrector, "device": device}
    options = {**models, "max_rounds": max_rounds, "flag_threshold": flag_threshold, "edit_threshold": edit_threshold}
    job = mending.Job(options, edit=context.info_name == "fix", as_json=as_json)
    if source:
        raise typer.Exit(job.one(source, summary, summary_file))
    assert input_rows
    raise typer.Exit(job.many(input_rows, output_rows, summary or summary_file))


@app.command()
def summarize(
    source: SourceFile = None,
    input_rows: InputRows = None,
    output_rows: OutputRows = None,
    identifier: IdentifierFolder = None,
    corrector: CorrectorFolder = None,
    preset: Annotated[Preset, typer.Option(help="paper has the clarification paper's models.")] = Preset.default,
    ask: Annotated[bool, typer.Option(help="Ask one question when unsure. With --input nothing is asked.")] = True,
    as_json: AsJson = False,
    seed: int = 0,
    device: Device = None,
) -> None:
    """Write a summary, asking one question when unsure."""
    from factmend.cli import summarizing
    from factmend.cli.inputs import require_one_input

    require_one_input(source, input_rows, output_rows)
    job = summarizing.Job(identifier, corrector, preset.value, seed, device, as_json)
    if source:
        raise typer.Exit(job.one(source, ask))
    assert input_rows
    raise typer.Exit(job.many(input_rows, output_rows))


@app.command("calibrate", help="Fit an editor's score and thresholds: checkpoint=DIR file=LABELLED.jsonl")
@app.command("eval", help="Score an identifier and a corrector: identifier=DIR corrector=DIR file=LABELLED.jsonl")
@app.command("train", help="Train a model: model=joint_identifier data=samsum output=DIR")
@app.command("prepare", help="Write corrupted copies of a corpus: data=samsum output=DIR")
def run_configured(context: typer.Context, overrides: Overrides = None, show_config: ShowConfig = False) -> None:
    from factmend.cli import configured

    name = str(context.info_name)
    config = configured.read_config(name, overrides or [])
    if show_config:
        output.print(json.dumps(config, indent=2))
    else:
        configured.RUNS[name](config)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="factmend")
    except (FactmendError, OSError) as error:
        errors.print(f"error: {printable(' '.join(str(error).splitlines()))}", style="red")
        sys.exit(COULD_NOT_RUN)
    except Exception:
        # A fault of ours must not exit with 1, which `check` keeps for "flagged".
        sys.excepthook(*sys.exc_info())
        sys.exit(COULD_NOT_RUN)
