-- Returns the places at which a run of stems starts in one sentence of a document. An unknown stem (NULL) is nowhere.
CREATE OR REPLACE FUNCTION wordstill.find_phrase(stems integer[], starts integer[], phrase integer[]) RETURNS SETOF integer
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT place FROM unnest(array_positions(stems, phrase[1])) AS place
    WHERE stems[place:place + cardinality(phrase) - 1] = phrase
      AND width_bucket(place, starts) = width_bucket(place + cardinality(phrase) - 1, starts)
$$;
