-- Returns a row for each relation, as PROPERTIES in db/relations.py has it. The planner inlines the rows.
-- `is_same_term`: one term, written in two ways. `is_followed`: a search for the headword may find the neighbour.
CREATE OR REPLACE FUNCTION wordstill.relation_properties()
RETURNS TABLE (relation text, inverse text, means_the_same boolean, is_same_term boolean, is_followed boolean)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    VALUES ('synonym',      'synonym',      true,  false, true),
           ('variant',      'variant',      true,  true,  true),
           ('abbreviation', 'abbreviation', true,  true,  true),
           ('family',       'family',       false, false, false),
           ('broader',      'narrower',     false, false, false),
           ('narrower',     'broader',      false, false, true),
           ('contrast',     'contrast',     false, false, false),
           ('related',      'related',      false, false, false)
$$;
