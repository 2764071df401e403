"""Decodes files as Python does, and edits them without re-encoding the rest."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from typing import NamedTuple

from raylint.errors import UnreadableFile

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CODING_COOKIE = re.compile(
    rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)


class Replacement(NamedTuple):
    """New text for the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


class Decoded(NamedTuple):
    text: str
    encoding: str
    mark: bytes


def _marked_encoding(data: bytes) -> tuple[bytes, str] | None:
    return next((pair for pair in _BYTE_ORDER_MARKS if data.startswith(pair[0])), None)


def decode_source(data: bytes) -> Decoded:
    """Decodes by byte-order mark, else by coding cookie, else as UTF-8. Line ends are kept."""
    cookie = _CODING_COOKIE.match(data)
    mark, encoding = _marked_encoding(data) or (b"", cookie[1].decode() if cookie else "utf-8")
    # Emacs adds the line-end convention to the name, which Python allows.
    encoding = re.sub(r"-(unix|dos|mac)$", "", encoding)
    body = data[len(mark) :]
    try:
        text = body.decode(encoding)
    except LookupError:
        raise UnreadableFile(f"its coding line names an unknown encoding, {encoding}") from None
    except UnicodeDecodeError as error:
        if b"\0" in body and not mark:
            raise UnreadableFile("it is a binary file") from None
        reason = f"byte 0x{body[error.start]:02x} is not valid {encoding}"
        raise UnreadableFile(reason, row=body.count(b"\n", 0, error.start) + 1) from None
    except UnicodeError:
        raise UnreadableFile(f"it is not valid {encoding}") from None
    if "\0" in text:
        raise UnreadableFile("it holds null bytes", row=text.count("\n", 0, text.index("\0")) + 1)
    return Decoded(text, encoding, mark)


def decode_leniently(data: bytes) -> str:
    """The text of a file that is only read, never written, with "\\n" for every line end."""
    mark, encoding = _marked_encoding(data) or (b"", "utf-8")
    text = data[len(mark) :].decode(encoding, "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def encode_like_source(text: str) -> bytes:
    """Bytes that decode to the text, whatever its coding cookie says: the mark overrules it."""
    return codecs.BOM_UTF8 + text.encode(errors="replace")


def replace_in_text(text: str, replacements: Sequence[Replacement]) -> str:
    """Applies replacements that are in order and do not overlap."""
    pieces, done = [], 0
    for start, end, new in replacements:
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def replace_in_bytes(data: bytes, decoded: Decoded, replacements: Sequence[Replacement]) -> bytes:
    """Splices the original bytes, since some encodings have two spellings of one character."""
    text, encoding, mark = decoded

    def byte_offset(offset: int) -> int:
        return len(mark) + len(text[:offset].encode(encoding))

    pieces, done = [], 0
    for start, end, new in replacements:
        pieces += [data[done : byte_offset(start)], new.encode(encoding)]
        done = byte_offset(end)
    result = b"".join([*pieces, data[done:]])
    if result[len(mark) :].decode(encoding) != replace_in_text(text, replacements):
        raise UnicodeError(f"text in {encoding} cannot be edited in place")
    return result
