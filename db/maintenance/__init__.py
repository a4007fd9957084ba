"""Look after a whole store: report on it, back it up, restore it and delete from it."""
