"""Where the server listens, and its limits."""

from ipaddress import ip_address
from typing import Self

from pydantic import Field, SecretStr, model_validator

from factmend.settings import Settings

MIN_TOKEN_CHARACTERS = 8


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class ServerSettings(Settings):
    host: str = "127.0.0.1"
    port: int = 8000
    token: SecretStr | None = None
    max_queue: int = Field(256, ge=1)
    max_body_bytes: int = Field(8_000_000, ge=1)  # the longest source, with every character escaped

    @model_validator(mode="after")
    def _is_guarded(self) -> Self:
        if self.token is None and not is_loopback(self.host):
            raise ValueError(f"host: {self.host!r} is not loopback, so it needs a token; set FACTMEND_TOKEN or --token")
        if self.token is not None and len(self.token) < MIN_TOKEN_CHARACTERS:
            raise ValueError(f"token: it needs {MIN_TOKEN_CHARACTERS} characters or more")
        return self
