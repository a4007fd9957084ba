"""Bytes to text, in whichever encoding a file was saved."""

import codecs
import logging
import re
from collections.abc import Iterator
from itertools import chain

from wordstill.db.errors import InputError

SAMPLE_BYTES = 1 << 20

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
# What people's software really saves, likeliest first.
_LEGACY = [
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp1257",
    "mac_roman",
    "koi8_r",
]
_LEGACY += ["iso8859_2", "cp850", "cp866", "cp949", "cp932", "gb18030", "big5"]

log = logging.getLogger(__name__)


def decode(blocks: Iterator[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """Decode a stream. Its encoding is found from its start, unless one is given."""
    sample = b""
    for block in blocks:
        sample += block
        if len(sample) >= SAMPLE_BYTES:
            break
    decoder = codecs.getincrementaldecoder(encoding or _detect(sample, name))("replace")
    for block in chain([sample], blocks):
        yield decoder.decode(block)
    yield decoder.decode(b"", final=True)


def _detect(sample: bytes, name: str) -> str:
    for mark, encoding in _MARKS.items():
        if sample.startswith(mark):
            return encoding
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(len(sample) / 20, 10 * min(even, odd), 1):
        return "utf-16-le" if odd > even else "utf-16-be"
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", sample)) > max(len(sample) / 20, 8):
        raise InputError(f"{name} is not a text file. Save it as UTF-8 text.")
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample)
    if "\ufffd" not in text:
        return "utf-8"
    return "cp1252"
