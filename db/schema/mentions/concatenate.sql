-- Returns the arrays of a group, joined into one.
CREATE OR REPLACE AGGREGATE wordstill.concatenate(anycompatiblearray) (SFUNC = array_cat, STYPE = anycompatiblearray);
