"""What kind of file it is. Light to import, unlike the readers."""

from pathlib import PurePosixPath

from docsfab.runtime.state.extraction.model import Format

_BINARY_SUFFIXES = ".png .jpg .jpeg .gif .webp .ico .zip .gz .jar .doc .xls .xlsx .ppt .pptx .odt"
_FORMATS: dict[str, Format] = {
    ".pdf": "pdf",
    ".docx": "docx",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".ipynb": "notebook",
    **dict.fromkeys(_BINARY_SUFFIXES.split(), "binary"),
}


def format_of(path: str) -> Format:
    """By name alone. `extract_text` has the last word, since it sees the bytes."""
    return _FORMATS.get(PurePosixPath(path).suffix.lower(), "text")
