"""Bytes as text: without loss for a file that is written back, or plain for one that is read."""

BYTE_ORDER_MARK = "\ufeff"


def to_text(data: bytes) -> str:
    """Bytes that are not UTF-8 come back unchanged from `to_bytes`."""
    return data.decode(errors="surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def to_plain_text(data: bytes) -> str:
    return plain_text(data.decode(errors="replace"))


def plain_text(text: str) -> str:
    """Without a BOM, and with LF for CRLF."""
    text = text.removeprefix(BYTE_ORDER_MARK)
    # Looking for one character is much quicker than a replacement that finds nothing.
    return text.replace("\r\n", "\n") if "\r" in text else text
