"""WhatsApp's exported chats, from Android and iOS. Dates are kept as written, since only the order matters."""

import re

from factmend.text.spans import Evidence
from factmend.text.turns import split_turns

MAX_TITLE_LINES = 2
MIN_SHARE_AUTHORED = 0.2
_STAMP = r"\d{1,4}[./-]\s?\d{1,2}[./-]\s?\d{1,4}\.?,?\s\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"
_MESSAGE = re.compile(rf"^\u200e?(?:\[({_STAMP})\]|({_STAMP})\s[-–])\s", re.MULTILINE)
_NOT_SAID = re.compile(
    r"\u200e?<(?:Media omitted|attached: [^<>]*|This message was edited)>"
    r"|^(?:This message was deleted|You deleted this message|null)\.?$|^\S+ \(file attached\)"
)
# Android's notices have no author, but a colon in a group's name would make them look as if they had.
_NOTICE = re.compile(r"[\"“]| (?:changed|created|added|removed|pinned) ")


def read_whatsapp(text: str) -> list[Evidence] | None:
    title, *parts = _MESSAGE.split(text)
    stamped_lines = len(parts) // 3
    if stamped_lines < min(2, len(text.strip().splitlines())) or len(title.strip().splitlines()) > MAX_TITLE_LINES:
        return None
    turns = []
    for bracketed, bare, message in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        speaker, colon, said = message.partition(": ")
        # iOS begins its notices and attachments with a left-to-right mark.
        if colon and "\n" not in speaker and not _NOTICE.search(speaker) and not said.startswith("\u200e"):
            turns.append(Evidence(_NOT_SAID.sub("", said.strip()), speaker.lstrip("~\u202f "), bracketed or bare))
    is_chat = len(turns) >= MIN_SHARE_AUTHORED * stamped_lines  # and not a log or a diary with dated lines
    return split_turns(title) + turns if is_chat else None
