-- Give each word of :space the token vector of its one mention, as it is.
INSERT INTO :vectors (space, word, embedding)
SELECT :name, word, embedding FROM (
{tokens}
) AS token
RETURNING word
