"""Bounds on input. Each lies above what real corpora hold; what exceeds one is skipped and counted."""

PAGE_CHARACTERS = 8_000_000  # MediaWiki refuses a page of more than 2 MB.
LINE_CHARACTERS = 16_000_000  # Of one record of JSON or CSV.
SENTENCE_CHARACTERS = 2_000
TOKEN_CHARACTERS = 200
TITLE_CHARACTERS = 500  # A longer one is cut: a btree row holds about 2,700 bytes.
NESTING = 100  # Of XML elements, templates or links. MediaWiki stops expanding at this depth too.
XML_TAG_CHARACTERS = 4_000_000
