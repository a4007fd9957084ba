-- The words whose vectors differ between the tables :old and :new, or that only one of them has.
SELECT word FROM :old AS earlier FULL JOIN :new AS later USING (word)
WHERE earlier.embedding IS DISTINCT FROM later.embedding
