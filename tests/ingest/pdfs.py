"""Write small PDFs for tests."""

FONT = b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
# The password hashes match no password, not even the empty one.
LOCK = b"<< /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >>" % (b"11" * 32, b"22" * 32)


def pdf_of(pages, title="", locked=False):
    """Return the bytes of a PDF with a text layer, given a list of lines for each page.

    A line is text in Windows-1252, or (text, size) for another size than 10 points, or (text, size, x, y) to
    say where it and the lines after it stand. An empty line leaves a gap. An empty page is like a scan.
    """
    kids = b" ".join(b"%d 0 R" % (5 + 2 * number) for number in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Count %d /Kids [%s] >>" % (len(pages), kids),
        FONT,
        b"<< /Title <feff%s> >>" % title.encode("utf-16-be").hex().encode(),
    ]
    for lines in pages:
        content = _content(lines)
        objects.append(
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents %d 0 R "
            b"/Resources << /Font << /F 3 0 R >> >> >>" % (len(objects) + 2)
        )
        objects.append(b"<< /Length %d >>\nstream\n%s\nendstream" % (len(content), content))
    data, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    lock = b"/Encrypt %s /ID [<00> <00>]" % LOCK if locked else b""
    trailer = b"trailer\n<< /Size %d /Root 1 0 R /Info 4 0 R %s >>\n" % (len(objects) + 1, lock)
    return data + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(data)


def _content(lines):
    commands, x, y = [], 72, 710
    for line in lines:
        text, size, *place = (line, 10) if isinstance(line, str) else line
        x, y = place or (x, y - 1.2 * size)
        if text:
            shown = text.encode("cp1252").hex().encode()
            commands.append(b"BT /F %g Tf %g %g Td <%s> Tj ET" % (size, x, y, shown))
    return b"\n".join(commands)
