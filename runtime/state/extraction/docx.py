"""The text of a Word document: body, tables and notes, with tracked changes accepted."""

import io
import re
import zipfile
import zlib
from xml.parsers import expat

from docsfab.runtime.state.extraction.model import Omission, damaged, encrypted, unpacks_too_large

_PARTS = re.compile(r"word/(document[0-9]*|endnotes|footnotes)\.xml")
# Word wraps an encrypted document in its older container.
_OLD_CONTAINER = bytes.fromhex("d0cf11e0")
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, a second copy of a text box, and the positions of tab stops.
_SKIPPED = ("del", "moveFrom", "Fallback", "tabs", "pPrChange")
_ZIP_FAULTS = (EOFError, ValueError, LookupError, OverflowError, NotImplementedError)


def read_docx(data: bytes, bound: int) -> tuple[str, list[Omission]]:
    if data.startswith(_OLD_CONTAINER) and "EncryptedPackage".encode("utf-16-le") in data:
        raise encrypted()
    body = _Body()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for part in _parts(archive, bound):
                with archive.open(part) as file:
                    body.parser().ParseFile(file)
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, *_ZIP_FAULTS) as error:
        raise damaged("Word document", error) from None
    summary = "Pictures, comments, headers, footers and list numbers are left out."
    return body.text(), [Omission("docx-text-only", summary)]


def _parts(archive: zipfile.ZipFile, bound: int) -> list[zipfile.ZipInfo]:
    named = {part.filename: part for part in archive.infolist() if _PARTS.fullmatch(part.filename)}
    parts = [named[name] for name in sorted(named)]
    if not parts or "document" not in parts[0].filename:
        raise ValueError("it has no word/document.xml")
    if any(part.flag_bits & 1 for part in parts):
        raise encrypted()
    # With these two methods zipfile unpacks no more than the declared size, piece by piece.
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise ValueError("it is packed in a way that Word does not use")
    if sum(part.file_size for part in parts) > bound:
        raise unpacks_too_large(bound)
    return parts


class _Body:
    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._skipped = 0
        self._cells = 0
        self._in_text = False

    def parser(self) -> expat.XMLParserType:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._characters
        parser.StartDoctypeDeclHandler = _refuse_doctype
        return parser

    def text(self) -> str:
        return re.sub(r"\n{3,}", "\n\n", "".join(self._pieces)).strip("\n") + "\n"

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        name = tag.rpartition(":")[2]
        if self._skipped or name in _SKIPPED:
            self._skipped += 1
        elif name == "t":
            self._in_text = True
        elif name == "tc":
            self._cells += 1
            self._pieces.append("| ")
        elif name == "numPr":
            self._pieces.append("- ")
        elif name == "pStyle":
            if heading := re.fullmatch(r"(?i)heading([1-6])", attributes.get("w:val", "")):
                self._pieces.append("#" * int(heading[1]) + " ")
        elif name in _CHARACTERS:
            self._pieces.append(_CHARACTERS[name])

    def _end(self, tag: str) -> None:
        name = tag.rpartition(":")[2]
        self._in_text = False
        if self._skipped:
            self._skipped -= 1
        elif name == "p":
            self._pieces.append(" " if self._cells else "\n")
        elif name == "tc":
            self._cells -= 1
        elif name == "tr":
            self._pieces.append("|\n")

    def _characters(self, text: str) -> None:
        if self._in_text:
            self._pieces.append(text)


def _refuse_doctype(*_: object) -> None:
    raise ValueError("it declares entities, which Word never does")
