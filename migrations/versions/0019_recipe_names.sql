-- The named recipe that built a space, and its edition at the time. None for any other space.
ALTER TABLE wordstill.space ADD recipe_name text, ADD recipe_edition smallint;

-- Spaces that were built before this are known by their last method and the names of their steps.
UPDATE wordstill.space SET recipe_name = known.name, recipe_edition = known.edition
FROM (
    VALUES ('default', 1, 'ground', '{context, prompt, meaning, counts}'::text[]),
           ('default', 1, 'ground', '{context, prompt, counts}'),
           ('fast', 1, 'ground', '{prompt, counts}'),
           ('default', 2, 'weigh', '{context, prompt, meaning, lsa, counts}'),
           ('default', 2, 'weigh', '{context, prompt, lsa, counts}'),
           ('fast', 2, 'weigh', '{prompt, counts}')
) AS known (name, edition, method, steps)
WHERE recipe ->> 'method' = known.method AND known.steps = ARRAY(
    SELECT substring(input ->> 'space' FROM '\.(\w+)$')
    FROM jsonb_array_elements(recipe -> 'from') WITH ORDINALITY AS inputs (input, position)
    ORDER BY position
);
