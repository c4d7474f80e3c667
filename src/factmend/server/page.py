"""The review page as one file: served empty, or written with one result in it."""

import base64
import hashlib
import json
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from factmend.storage import replacing
from factmend.text.rows import Result
from factmend.text.source import Case, Source


def transcript_view(source: Source) -> dict[str, Any]:
    return {"turns": [asdict(turn) for turn in source.turns], "text": source.text}


def _digest(code: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def review_page(report: dict[str, Any] | None = None) -> str:
    """Its policy lets it run its own script and style alone, and a report reach no server at all."""
    page, style, view, form = (
        (files(__package__) / "static" / name).read_text(encoding="utf-8")
        for name in ("page.html", "page.css", "review.js", "form.js")
    )
    script = view if report else view + form
    policy = f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; img-src data:"
    policy += "; base-uri 'none'; form-action 'none'" + ("" if report else "; connect-src 'self'")
    data = json.dumps(report).replace("<", "\\u003c")
    return Template(page).substitute(policy=policy, style=style, script=script, report=data)


def write_report(path: Path, case: Case, result: Result) -> None:
    report = {"transcript": transcript_view(case.source), "summary": case.summary, "result": result.to_dict()}
    with replacing(path) as scratch:
        scratch.write_text(review_page(report), encoding="utf-8", newline="")
