-- Returns PostgreSQL's Snowball stemmer for a language, or NULL if this server has none.
CREATE OR REPLACE FUNCTION wordstill.stemmer(language text) RETURNS regdictionary LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT oid::regdictionary FROM pg_catalog.pg_ts_dict WHERE dictname = (((
        '{"ar":"arabic", "ca":"catalan", "da":"danish", "de":"german", "el":"greek", "en":"english",
         "es":"spanish", "et":"estonian", "eu":"basque", "fi":"finnish", "fr":"french", "ga":"irish",
         "hi":"hindi", "hu":"hungarian", "hy":"armenian", "id":"indonesian", "it":"italian",
         "lt":"lithuanian", "ne":"nepali", "nl":"dutch", "no":"norwegian", "pt":"portuguese",
         "ro":"romanian", "ru":"russian", "sr":"serbian", "sv":"swedish", "ta":"tamil", "tr":"turkish",
         "yi":"yiddish"}'
    )::jsonb ->> language) || '_stem')::name LIMIT 1
$$;
