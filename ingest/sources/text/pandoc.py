"""Convert a document to simple HTML with pandoc."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from html import escape
from pathlib import Path

from wordstill.db.server.binaries import PANDOC
from wordstill.ingest.files.decoding import decode
from wordstill.ingest.sources.text.elements import marked
from wordstill.ingest.sources.text.odt import as_shown

_BEGIN, _END = "\\begin{document}", "\\end{document}"
_OPTIONS = "--sandbox --quiet --to=html --wrap=none --syntax-highlighting=none --math-method=mathml"
_INCLUDES = {
    ".tex": r"^[^%\n]*?\\(?:input|include|subfile)\s*\{([^}]+)\}",
    ".rst": r"^ *\.\. include:: *(.+)",
    ".adoc": r"^include::([^\[\n]+)\[",
}
# Pandoc stumbles over includes, conditions, comments above the title, index terms and formulas.
_ASCIIDOC_TRAPS = re.compile(
    r"(?m)^(?:(?:include|ifn?def|ifeval|endif)::|//(?!//)).*\n?|\(\(\((?s:.{1,300}?)\)\)\)|latexmath:\[.*?(?<!\\)\]"
)
_CHARSETS = "128:932 129:949 134:936 136:950 161:1253 162:1254 177:1255 178:1256 186:1257 204:1251 238:1250"
_CODE_PAGES = dict(pair.split(":") for pair in _CHARSETS.split())
# A change of font, a Unicode escape with its stand-in, or bytes. The second byte of a pair may be a letter.
_RTF_TEXT = re.compile(
    r"\\f(?P<font>\d+)|\\u-?\d+\s*(?:\\'..){1,2}|(?P<bytes>(?:\\'[\da-fA-F]{2}[\r\n]*[@-\[\]-z|~]?)+)"
)


def pandoc_html(file_format: str, data: bytes, name: str, encoding: str | None = None) -> str:
    """Return a document's text as HTML."""
    if file_format in ("epub", "odt"):
        # Their preformatted text may as well be a letter or a poem. A bare <pre> is judged by its words.
        data = as_shown(data) if file_format == "odt" else data
        return _run(file_format, data).replace("<pre><code>", "<pre>")
    if file_format == "rtf":
        return _run("rtf", _with_unicode_escapes(data))
    text = "".join(decode(iter([data]), name, encoding))
    if file_format == "latex":
        preamble, _, body = text.partition(_BEGIN) if _BEGIN in text else ("", "", text)
        return _latex(preamble, body.partition(_END)[0])
    if file_format == "asciidoc":
        text = _ASCIIDOC_TRAPS.sub("", text).replace("\n\n= ", "\n\n== ")  # It allows only one title.
    return _run(file_format, text.encode())


def _run(reader: str, data: bytes) -> str:
    script = Path(__file__).with_suffix(".lua")
    command = [str(PANDOC.program("pandoc")), *_OPTIONS.split(), f"--from={reader}", f"--lua-filter={script}"]
    done = subprocess.run(command, input=data, capture_output=True, check=False)
    if done.returncode in (-9, 251):  # Killed by the system, or out of address space.
        raise MemoryError
    if done.returncode:
        raise ValueError(" ".join(done.stderr.decode(errors="replace").split())[:200])
    return done.stdout.decode()


def _latex(preamble: str, body: str) -> str:
    """Read LaTeX, in halves if pandoc gives up on it, so that only the paragraph at fault is left out."""
    with suppress(ValueError):
        return _run("latex+raw_tex", f"{preamble}{_BEGIN}{body}\n{_END}".encode())
    gaps = (gap.end() for gap in re.finditer(r"\S\s*\n\s*\n(?=\s*\S)", body))
    cuts = [at for at in gaps if body.count("\\begin{", 0, at) == body.count("\\end{", 0, at)]
    if not cuts:
        return _latex("", body) if preamble else marked("p", escape(body), "LaTeX that cannot be read")
    cut = cuts[len(cuts) // 2]
    untitled = re.sub(r"\\title\b", r"\\date", preamble)  # A date is not read.
    return _latex(preamble, body[:cut]) + _latex(untitled, body[cut:])


def with_included(main: Path) -> Iterator[Path]:
    """Yield a file, and then the files of its format under its folder that it includes, however deeply."""
    paths = [main]
    for path in paths:
        yield path
        if (pattern := _INCLUDES.get(main.suffix)) and path.is_file() and os.access(path, os.R_OK):
            for name in re.findall(pattern, path.read_text(errors="replace"), re.MULTILINE):
                folder = main.parent if main.suffix == ".tex" else path.parent
                name = name.strip().removesuffix(main.suffix) + main.suffix
                found = Path(os.path.normpath(folder / name))
                is_inside = found.is_file() and found.resolve().is_relative_to(main.parent.resolve())
                if is_inside and found not in paths:
                    paths.append(found)


def _with_unicode_escapes(rtf: bytes) -> bytes:
    """Rewrite the bytes that RTF gives in a font's code page, since pandoc garbles those of many scripts."""
    text = rtf.decode("latin-1").replace("\\deleted", "\\v")  # Hide tracked deletions.
    page = usual = (re.findall(r"\\ansicpg(\d+)", text[:1000]) or ["1252"])[0]
    fonts = dict(re.findall(r"\\f(\d+)[^;{}]{0,99}\\fcharset(\d+)", text))

    def rewritten(found: re.Match[str]) -> str:
        nonlocal page
        if found["font"]:
            page = _CODE_PAGES.get(fonts.get(found["font"], ""), usual)
        if not found["bytes"] or page not in _CODE_PAGES.values():
            return found[0]
        raw = re.sub(r"\\'(..)|\s", lambda byte: chr(int(byte[1], 16)) if byte[1] else "", found["bytes"])
        letters = raw.encode("latin-1").decode(f"cp{page}", "replace")
        return "{\\uc0" + "".join(f"\\u{ord(letter)} " for letter in letters) + "}"

    return _RTF_TEXT.sub(rewritten, text).encode("latin-1")
