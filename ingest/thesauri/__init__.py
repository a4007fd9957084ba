"""Read a thesaurus from SKOS or a workbook, and load it into the store."""
