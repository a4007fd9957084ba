-- Give each word of :space the token vector of its one mention, as it is.
INSERT INTO :vectors (word, embedding)
SELECT word, embedding FROM wordstill.tokens_of(:space)
RETURNING word
