"""Define the placeholders, called holes, that stand for markup which could not be rendered.

A sentence that still has one after cleaning is dropped. The placeholders are rare capital letters, so that
the sentence splitter treats them as words.
"""

HOLE = "\N{CYRILLIC CAPITAL LETTER BINOCULAR O}"
PRONUNCIATION = "\N{CYRILLIC CAPITAL LETTER DOUBLE MONOCULAR O}"  # Removed after a bold headword.
BLOCK = "\n\n"  # Replaces a box or a banner, so that no sentence runs across it.
