"""Messages as JSON: a chat API's `role` and `content`, or Slack's export."""

import html
import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from factmend.errors import InputError, one_line
from factmend.text.spans import Evidence

_OPENING = re.compile(r'\[\s*[{\]]|\{\s*"')
_SLACK_LINK = re.compile(r"<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>")
_SLACK_NOTICE = re.compile(r"(?:channel|group)_|(?:un)?pinned_item|bot_(?:add|remove)|tombstone")
_INSTRUCTIONS = ("system", "developer")


class _Part(BaseModel):
    text: str = ""


class _ChatMessage(BaseModel):
    role: str
    name: str | None = None
    content: str | list[_Part | str] | None = None


class _SlackProfile(BaseModel):
    id: str = ""
    real_name: str | None = None
    name: str | None = None
    profile: "_SlackProfile | None" = None

    @property
    def shown(self) -> str | None:
        return self.real_name or (self.profile and self.profile.shown) or self.name


class _SlackMessage(BaseModel):
    ts: float = Field(ge=0, lt=1e11)
    text: str = ""
    subtype: str = ""
    user: str = ""
    username: str | None = None
    user_profile: _SlackProfile | None = None
    bot_profile: _SlackProfile | None = None


def parse_json(text: str | bytes, name: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} begins like JSON but is not: {error}") from error


def _validated(kind: type, items: object, name: str) -> list[Any]:
    try:
        return TypeAdapter(list[kind]).validate_python(items)  # type: ignore[valid-type]
    except ValidationError as error:
        raise InputError(f"the source is not a list of {name}: {one_line(error)}") from error


def slack_turns(items: object, users: object = ()) -> list[Evidence]:
    messages: list[_SlackMessage] = _validated(_SlackMessage, items, "Slack messages")
    names = {message.user: message.user_profile.shown for message in messages if message.user_profile}
    names |= {user.id: user.shown for user in _validated(_SlackProfile, users, "Slack users")}

    def unlink(link: re.Match[str]) -> str:
        sign, target, label = link.groups()
        return (sign == "@" and names.get(target)) or (sign.replace("!", "@") + (label or target))

    return [
        Evidence(
            html.unescape(_SLACK_LINK.sub(unlink, message.text)),
            names.get(message.user)
            or message.username
            or (message.bot_profile or _SlackProfile()).shown
            or message.user,
            f"{datetime.fromtimestamp(message.ts, UTC):%Y-%m-%d %H:%M} UTC",
        )
        for message in sorted(messages, key=lambda message: message.ts)
        if not _SLACK_NOTICE.match(message.subtype)
    ]


def message_turns(value: object) -> list[Evidence]:
    """From a list of messages, or an object that has one under `messages`, or factmend's own `turns`."""
    if isinstance(value, Mapping) and "turns" in value:
        return _validated(Evidence, value["turns"], "turns")
    items = value.get("messages") if isinstance(value, Mapping) else value
    if isinstance(items, list) and items and isinstance(items[0], Mapping) and "ts" in items[0]:
        return slack_turns(items)
    turns = []
    for message in _validated(_ChatMessage, items, "chat messages"):
        parts = message.content if isinstance(message.content, list) else [message.content or ""]
        if message.role not in _INSTRUCTIONS:
            text = " ".join(part if isinstance(part, str) else part.text for part in parts)
            turns.append(Evidence(text, message.name or message.role.capitalize()))
    return turns


def read_messages(text: str) -> list[Evidence] | None:
    return message_turns(parse_json(text, "the source")) if _OPENING.match(text) else None
