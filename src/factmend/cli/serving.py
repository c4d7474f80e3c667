"""`factmend serve`."""

import socket
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from factmend.cli.mending import load_mender
from factmend.cli.terminal import errors
from factmend.errors import SettingsError
from factmend.server.settings import ServerSettings


def _listen(settings: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise SettingsError(f"cannot listen on {settings.host}, port {settings.port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(
    values: dict[str, Any],
    identifier: Path | None,
    corrector: Path | None,
    preset: str,
    calibration: Path | None,
    fast: bool,
    device: str | None,
) -> None:
    settings = ServerSettings.read(values)
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise SettingsError('the server is an extra; run: pip install "factmend[server]"')
    with _listen(settings) as listener:  # first, so that a port in use is refused before any model loads
        import uvicorn

        from factmend import Summarizer
        from factmend.server.app import create_app

        mender = load_mender(identifier=identifier, corrector=corrector, fast=fast, device=device)
        app = create_app(
            mender, Summarizer.load(mender, preset=preset, calibration=calibration, device=device), settings
        )
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        errors.print(f"Serving on http://{host}:{listener.getsockname()[1]}")
        # No access log: a careless client may put text in a URL.
        uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, server_header=False)).run([listener])
