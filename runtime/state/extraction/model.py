"""The result of reading a file as text."""

from dataclasses import dataclass
from typing import Literal

from docsfab.runtime.system.settings.limits import how_to_raise
from docsfab.runtime.system.text.amounts import size

Format = Literal["text", "pdf", "docx", "html", "notebook", "lfs-pointer", "binary"]


@dataclass(frozen=True)
class Omission:
    """What a reader left out of its text, or why it has none."""

    code: str
    summary: str


class NoText(Exception):
    """Raised by a reader that can give no text at all."""

    def __init__(self, code: str, summary: str) -> None:
        super().__init__(code, summary)
        self.omission = Omission(code, summary)


def damaged(kind: str, fault: object) -> NoText:
    return NoText("file-damaged", f"It is damaged, or is no {kind}: {fault}.")


def encrypted() -> NoText:
    return NoText("file-encrypted", "It is encrypted; commit a copy without a password.")


def unpacks_too_large(bound: int) -> NoText:
    summary = f"It unpacks to over {size(bound)}; to read it, {how_to_raise('unpacked_bytes')}."
    return NoText("file-unpacks-too-large", summary)
