from .pipeline import IngestReport as IngestReport
from .wikipedia import ingest_wikipedia as ingest_wikipedia
from .wikipedia import sample_dump as sample_dump
