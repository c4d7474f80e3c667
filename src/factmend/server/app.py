"""The routes."""

import asyncio
import base64
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field, StrictBool, StrictInt, StrictStr
from starlette.exceptions import HTTPException

from factmend.errors import FactmendError, InputError
from factmend.mending.mender import Mender
from factmend.readers.sources import read_case, read_source
from factmend.server.batching import Batcher
from factmend.server.guard import Guard, refusal
from factmend.server.page import review_page, transcript_view
from factmend.server.settings import ServerSettings
from factmend.storage import code_version
from factmend.summarizing.results import Summary
from factmend.summarizing.summarizer import Summarizer
from factmend.text.rows import NotChecked, Result, checked

Transcript = Annotated[Any, Field(description="Text in any form that factmend reads, or a list of chat messages.")]


class Row(BaseModel):
    id: StrictStr | StrictInt | None = None
    source: Transcript
    summary: StrictStr


class SourceOnly(BaseModel):
    source: Transcript


class Reply(BaseModel):
    summary: dict[str, Any] = Field(description="What /summarize returned.")
    answer: StrictStr | StrictBool | None = Field(description="An option or a correction; null for don't know.")


class Upload(BaseModel):
    source: Transcript = None
    file: str | None = Field(None, description="In place of source: a transcript file or an export's zip, in base64.")


class Refusal(BaseModel):
    error: str


def _read_upload(upload: Upload) -> dict[str, Any]:
    if upload.file is None:
        return transcript_view(read_source(upload.source))
    with tempfile.TemporaryDirectory() as folder:
        try:
            content = base64.b64decode(upload.file, validate=True)
            path = Path(folder, "the file.zip" if content.startswith(b"PK\3\4") else "the file")
            path.write_bytes(content)
            return transcript_view(read_source(path))
        except ValueError as error:
            raise InputError(str(error).replace(str(Path(folder, "_"))[:-1], "")) from error


def _explain(_request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = next((part for part in first["loc"][1:] if isinstance(part, str)), "the body")
        return refusal(422, f"{field}: {first['msg']}")
    return refusal(422 if isinstance(error, InputError) else 503, str(error))


def create_app(mender: Mender, summarizer: Summarizer, settings: ServerSettings) -> FastAPI:
    app = FastAPI(title="factmend", version=code_version(), docs_url=None, redoc_url=None)  # those load from a CDN
    app.add_middleware(Guard, settings=settings)
    for kind in (FactmendError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    # Summaries have their own thread, so that a check does not wait behind one.
    mending, summarizing = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
    checks, fixes = Batcher(mender.check_many, mending), Batcher(mender.fix_many, mending)
    post: dict[str, Any] = {
        "responses": {status: {"model": Refusal} for status in (401, 413, 415, 422, 503)},
        "dependencies": [Depends(HTTPBearer(auto_error=False))] if settings.token else [],
    }

    async def mend(row: Row, batcher: Batcher[Any, Result | NotChecked]) -> Result:
        case = await run_in_threadpool(read_case, row.source, row.summary)
        return replace(checked(await batcher((case.source, case.summary))), id=row.id)

    @app.post("/check", summary="Find a summary's errors and edit nothing", **post)
    async def check(row: Row) -> Result:
        return await mend(row, checks)

    @app.post("/fix", summary="Find a summary's errors and fix them", **post)
    async def fix(row: Row) -> Result:
        return await mend(row, fixes)

    @app.post("/summarize", summary="Write a summary, with one open question when unsure", **post)
    async def summarize(row: SourceOnly) -> Summary:
        source = await run_in_threadpool(read_source, row.source)
        return await asyncio.wrap_future(summarizing.submit(summarizer.summarize, source))

    @app.post("/answer", summary="Answer a summary's open question", **post)
    async def answer(reply: Reply) -> Summary:
        return await asyncio.wrap_future(summarizing.submit(summarizer.answer, reply.summary, reply.answer))

    @app.post("/read", summary="A transcript's turns, as the models see them", **post)
    def read(upload: Upload) -> dict[str, Any]:
        return _read_upload(upload)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": app.version}

    @app.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse(review_page(), headers={"X-Frame-Options": "DENY"})

    return app
