-- Make the empty table :table for the vectors of one space. The CHECK spares ATTACH a scan. MAIN keeps
-- vectors out of TOAST, which makes scans 5 times slower.
CREATE TABLE :table (
    space text COLLATE "C" NOT NULL DEFAULT :space, word text COLLATE "C" PRIMARY KEY,
    embedding halfvec(:width) NOT NULL, space_id integer NOT NULL DEFAULT :id,
    CHECK (space = :space AND space_id = :id)
);
ALTER TABLE :table ALTER embedding SET STORAGE MAIN
