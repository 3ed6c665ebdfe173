"""Chooses the reader for a file. Parsing is slow, so a live session calls this in a worker."""

from dataclasses import dataclass

from docsfab.runtime.analysis.limitation import Limitation
from docsfab.runtime.state.extraction.docx import read_docx
from docsfab.runtime.state.extraction.formats import format_of
from docsfab.runtime.state.extraction.html import read_html
from docsfab.runtime.state.extraction.model import Format, NoText, Omission
from docsfab.runtime.state.extraction.notebook import read_notebook
from docsfab.runtime.state.extraction.pdf import read_pdf
from docsfab.runtime.system.git.lfs import is_lfs_pointer
from docsfab.runtime.system.settings.limits import Limits
from docsfab.runtime.system.text.encoding import to_plain_text
from docsfab.runtime.system.text.inert import one_line


@dataclass(frozen=True)
class Extraction:
    format: Format
    # None when the file gives no text, and so is no evidence; the first limitation says why.
    text: str | None
    limitations: tuple[Limitation, ...] = ()


def extract_text(path: str, data: bytes, unpacked_bytes: int = Limits.unpacked_bytes) -> Extraction:
    """Never raises for a bad file."""
    format = _true_format(path, data)
    text: str | None
    try:
        text, omissions = _read(format, data, unpacked_bytes)
    except NoText as error:
        text, omissions = None, [error.omission]
    limitations = (
        Limitation(entry.code, one_line(entry.summary, 400), path) for entry in omissions
    )
    return Extraction(format, text, tuple(limitations))


def _true_format(path: str, data: bytes) -> Format:
    if is_lfs_pointer(data):
        return "lfs-pointer"
    named = format_of(path)
    if named in ("pdf", "docx"):
        return named
    return "binary" if b"\0" in data else "text" if named == "binary" else named


def _read(format: Format, data: bytes, bound: int) -> tuple[str, list[Omission]]:
    if format == "lfs-pointer":
        raise NoText("file-lfs-pointer", "It is a Git LFS pointer; its content is not in git.")
    if format == "binary":
        raise NoText("file-binary", "It is binary, or UTF-16; text must be saved as UTF-8.")
    if format in ("pdf", "docx"):
        text, omissions = (read_pdf if format == "pdf" else read_docx)(data, bound)
    else:
        text, omissions = _decode(data)
        if format == "text":
            return text, omissions
        text, more = (read_html if format == "html" else read_notebook)(text)
        omissions += more
    if not text.strip():
        raise NoText("file-has-no-text", "It holds no text.")
    # A PDF's font map or a notebook's JSON can yield half a surrogate pair, which cannot be stored.
    return text.encode(errors="replace").decode(), omissions


def _decode(data: bytes) -> tuple[str, list[Omission]]:
    text = to_plain_text(data)
    if text.count("\ufffd") == data.count("\ufffd".encode()):
        return text, []
    summary = "Some bytes are not UTF-8 and show as \ufffd; save the file as UTF-8."
    return text, [Omission("file-not-utf8", summary)]
