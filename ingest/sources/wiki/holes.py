"""Marks for what could not be rendered. A sentence that still has one at the end is dropped.

They are rare capital letters, so that the sentence splitter treats them as words.
"""

HOLE = "\N{CYRILLIC CAPITAL LETTER BINOCULAR O}"
PRONUNCIATION = "\N{CYRILLIC CAPITAL LETTER DOUBLE MONOCULAR O}"  # No loss after a bold headword.
BLOCK = "\n\n"  # What stands in for a box or a banner: no sentence runs across it.
