"""Write small PDFs for tests."""

FONT = b"<< /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding %s >>"
FONTS = {"plain": b"Helvetica", "bold": b"Helvetica-Bold", "mono": b"Courier"}
# The password hashes match no password, not even the empty one.
LOCK = b"<< /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >>" % (b"11" * 32, b"22" * 32)


def pdf_of(pages, title="", locked=False, glyphs=None):
    """Return the bytes of a PDF with a text layer, given a list of lines for each page.

    A line is text in Windows-1252, or (text, size) for another size than 10 points, or (text, size, x, y) to
    say where it and the lines after it stand. An empty line leaves a gap. An empty page is like a scan.
    In place of text, a list of runs changes the type within the line: each is text, or (text, "bold"),
    (text, "mono") or (text, "raised"). A line that is bytes is drawn as it stands. `glyphs` gives other
    meanings to letters, as the font of another script does.
    """
    kids = b" ".join(b"%d 0 R" % (5 + 2 * number) for number in range(len(pages)))
    meanings = [
        b"<%x> <%s>" % (ord(a), b.encode("utf-16-be").hex().encode()) for a, b in (glyphs or {}).items()
    ]
    unicode = b"%d beginbfchar\n%s\nendbfchar" % (len(meanings), b"\n".join(meanings))
    mapped = b"/ToUnicode 3 0 R" if glyphs else b""
    fonts = b" ".join(b"/%s %s" % (key.encode(), FONT % (name, mapped)) for key, name in FONTS.items())
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Count %d /Kids [%s] >>" % (len(pages), kids),
        _stream(unicode),
        b"<< /Title <feff%s> >>" % title.encode("utf-16-be").hex().encode(),
    ]
    for lines in pages:
        objects.append(
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R "
            b"/Resources << /Font << %s >> >> >>" % (len(objects) + 2, fonts)
        )
        objects.append(_stream(_content(lines)))
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    lock = b"/Encrypt %s /ID [<00> <00>]" % LOCK if locked else b""
    trailer = b"trailer\n<< /Size %d /Root 1 0 R /Info 4 0 R %s >>\n" % (len(objects) + 1, lock)
    return data + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(data)


def _stream(content):
    return b"<< /Length %d >>\nstream\n%s\nendstream" % (len(content), content)


def _content(lines):
    commands, x, y = [], 72, 710
    for line in lines:
        if isinstance(line, bytes):
            commands.append(line)
            continue
        text, size, *place = line if isinstance(line, tuple) else (line, 10)
        x, y = place or (x, y - 1.2 * size)
        if text:
            runs = [_run(run, size) for run in (text if isinstance(text, list) else [text])]
            commands.append(b"BT %g %g Td %s ET" % (x, y, b" ".join(runs)))
    return b"\n".join(commands)


def _run(run, size):
    text, font = (run, "plain") if isinstance(run, str) else run
    font, size, rise = ("plain", 0.65 * size, 0.35 * size) if font == "raised" else (font, size, 0)
    return b"/%s %g Tf %g Ts <%s> Tj" % (font.encode(), size, rise, text.encode("cp1252").hex().encode())
