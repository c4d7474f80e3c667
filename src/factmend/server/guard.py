"""Turns away what should not reach a route, before its body is read."""

import logging
import re
import secrets
import traceback

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factmend.server.settings import ServerSettings, is_loopback

_HOST = re.compile(r"(?:\[([\da-fA-F:.]+)\]|([\w.-]+))(?::\d+)?")
_CHALLENGES = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
log = logging.getLogger("factmend.server")


def refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, _CHALLENGES.get(status))


class Guard:
    """The page, its schema and the health route hold no user's text, so only a POST needs the token."""

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self.app, self.settings = app, settings
        self.waiting = 0
        self.too_large = f"the request is over the limit of {settings.max_body_bytes:,} bytes"

    def _refusal(self, headers: Headers, is_post: bool) -> JSONResponse | None:
        token, host = self.settings.token, _HOST.fullmatch(headers.get("host", ""))
        if not token and not (host and is_loopback(host[1] or host[2])):  # another site's name, pointed at us
            return refusal(400, "the Host header must name localhost, unless the server has a token")
        if not is_post:
            return None
        scheme, _, given = headers.get("authorization", "").encode("latin-1").partition(b" ")
        if token and not (
            scheme.lower() == b"bearer" and secrets.compare_digest(given, token.get_secret_value().encode())
        ):
            return refusal(401, "send the server's token as Authorization: Bearer TOKEN")
        if int(headers.get("content-length", 0)) > self.settings.max_body_bytes:
            return refusal(413, self.too_large)
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return refusal(415, "send JSON, with Content-Type: application/json")  # which another site's form cannot
        if self.waiting >= self.settings.max_queue:
            return refusal(503, f"the queue is full with {self.waiting} requests; try again shortly")
        return None

    def _bounded(self, receive: Receive) -> Receive:
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > self.settings.max_body_bytes:
                raise HTTPException(413, self.too_large)
            return message

        return counted

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        is_post = scope["method"] == "POST"
        if response := self._refusal(Headers(scope=scope), is_post):
            return await response(scope, receive, send)
        self.waiting += is_post
        try:
            await self.app(scope, self._bounded(receive), send)
        except Exception as error:
            # An exception's message may quote a user's text, so only its kind and its place are logged.
            log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            await refusal(500, f"factmend failed with {type(error).__name__}")(scope, receive, send)
        finally:
            self.waiting -= is_post
