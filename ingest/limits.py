"""Set limits on the size of input.

Each is above what real corpora hold. Input that exceeds one is skipped and counted, unless it has to be cut
or refused.
"""

PAGE_CHARACTERS = 8_000_000  # MediaWiki refuses a page of more than 2 MB.
LINE_CHARACTERS = 16_000_000  # The length of one JSON or CSV record.
SENTENCE_CHARACTERS = 2_000
TOKEN_CHARACTERS = 200
TITLE_CHARACTERS = 500  # A longer one is cut: a btree row holds about 2,700 bytes.
NESTING = 100  # The depth of XML elements, templates or links. MediaWiki stops expanding at this depth too.
XML_TAG_CHARACTERS = 4_000_000
# What one file may cost in processor time and in memory. A larger file may cost more.
SECONDS, SECONDS_PER_BYTE = 15, 60 / 1_000_000
MEMORY, MEMORY_PER_BYTE = 1_000_000_000, 50
UNCHECKED_CHARACTERS = 500_000  # Shorter HTML or Markdown is too short to exceed that.
