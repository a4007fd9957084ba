-- The significant bits of the arithmetic, at least. The answers that are there may have been made in int8.
ALTER TABLE wordstill.entailment ADD precision_bits smallint NOT NULL DEFAULT 7;
