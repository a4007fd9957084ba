"""Read MediaWiki's formats: the XML dump and wikitext."""
