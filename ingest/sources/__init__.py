"""Turn each kind of input into documents: files, tables, Wikipedia and lexicons."""
