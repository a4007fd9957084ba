-- Returns the places at which a run of stems starts in a document's stems. An unknown stem (NULL) is nowhere.
CREATE OR REPLACE FUNCTION wordstill.find_phrase(stems integer[], phrase integer[]) RETURNS SETOF integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT place FROM unnest(array_positions(stems, phrase[1])) AS place
    WHERE stems[place:place + cardinality(phrase) - 1] = phrase
$$;
