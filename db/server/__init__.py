"""Find, start and check the PostgreSQL server, and migrate the schema in it."""
