from .definitions import ingest_definitions as ingest_definitions
from .generics import ingest_generics as ingest_generics
from .listing import list_corpora as list_corpora
from .own_tables import ingest_sql as ingest_sql
from .own_text import ingest_text as ingest_text
from .pipeline import IngestReport as IngestReport
from .wikipedia import ingest_wikipedia as ingest_wikipedia
from .wikipedia import sample_dump as sample_dump
