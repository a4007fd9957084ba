-- The size of its corpus when it was built, which tells whether its vocabulary had the default size.
ALTER TABLE wordstill.space ADD corpus_words bigint;
UPDATE wordstill.space SET corpus_words = corpus.words FROM wordstill.corpus
WHERE corpus.id = corpus_id AND recipe -> 'corpus_revision' = to_jsonb(corpus.revision);

-- The frequency when its mentions were read, if an update has kept them since. 0 if one has been erased.
ALTER TABLE wordstill.space_word ADD frequency_when_read bigint;
