"""What the terminal shows. Users' text is never read as markup, and its control characters never reach the screen."""

import re
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from factmend.text.rows import Result
from factmend.text.spans import Evidence, Span

output = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def quiet_model_loading() -> None:
    """No bar for reading weights from disk. Downloads keep theirs."""
    from huggingface_hub.utils.tqdm import enable_progress_bars
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    enable_progress_bars()


def marked_up(summary: str, spans: Iterable[Span]) -> Text:
    """The summary as `[-old-]{+new+}` and `[?doubtful?]`, which reads without colour too."""
    text, position = Text(), 0
    for span in spans:
        text.append(printable(summary[position : span.start]))
        if span.replacement is None:
            text.append(f"[?{printable(span.text)}?]", "yellow")
        else:
            text.append(f"[-{printable(span.text)}-]" if span.text else "", "red")
            text.append(f"{{+{printable(span.replacement)}+}}" if span.replacement else "", "green")
        position = span.end
    return text.append(printable(summary[position:].rstrip()))


def show_evidence(passages: Iterable[Evidence], console: Console) -> None:
    for passage in passages:
        console.print(printable(f"    {f'[{passage.time}] ' if passage.time else ''}{passage}"), style="dim")


def show_spans(spans: Iterable[Span], console: Console) -> None:
    for span in spans:
        action = "left alone" if span.replacement is None else f"→ {span.replacement!r}"
        console.print(f"  {span.text!r} {action} ({span.type}, {span.confidence:.0%})")
        show_evidence(span.evidence, console)


def show_result(summary: str, result: Result) -> None:
    verdict, colour = ("No error found", "green") if result.consistent else ("Flagged", "red")
    output.print(f"{verdict} (chance of an error: {result.score:.0%})", style=f"bold {colour}")
    output.print(marked_up(summary, result.spans))
    show_spans(result.spans, output)
    if result.corrected != summary:
        output.print(Text.assemble(("Corrected: ", "bold"), printable(result.corrected.rstrip())))
