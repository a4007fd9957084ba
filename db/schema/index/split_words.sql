-- Returns a text cut into gaps and words by turns, so the words have the even places. A word is a run of letters, a
-- number, or one letter of a script without spaces. So SC-141, SC 141 and sc141 have the same words.
CREATE OR REPLACE FUNCTION wordstill.split_words(text text) RETURNS text[] LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT string_to_array(regexp_replace(
        replace(text, E'\x01', ' ') COLLATE "C",
        '[^0-9_' || wordstill.non_letters() || ']+(?:\+\+|#|[''’]t\M)?|[0-9]+(?:[.,][0-9]+)*|[０-９]+|[Ａ-Ｚａ-ｚ]+'
            || '|[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff'
            || '\u3005\u3041-\u30fa\u30fc\uff66-\uff9d\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]',
        E'\x01\\&\x01', 'g'), E'\x01')
$$;
