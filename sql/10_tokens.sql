-- What a word is. mpvsm_db/algorithms/tokens.py explains the pattern and loads text by it, and a
-- test holds the two equal. Nothing here depends on the database's locale.

CREATE OR REPLACE FUNCTION mpvsm_store.token_pattern() RETURNS text
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    separators constant text :=
        '\u0000-\u002f\u003a-\u0040\u005b-\u0060\u007b-\u00a9\u00ab-\u00b4\u00b6-\u00b9\u00bb-\u00bf'
        '\u00d7\u00f7\u02c2-\u02c5\u02d2-\u02df\u037e\u0384\u0385\u0387\u055a-\u055f\u0589-\u058f'
        '\u05be\u05c0\u05c3\u05c6\u0600-\u060f\u061b-\u061f\u066a-\u066d\u06d4\u0700-\u070f'
        '\u0964\u0965\u0970\u09f2-\u09fb\u0e3f\u0e4f\u0e5a\u0e5b\u0f01-\u0f17\u104a-\u104f\u10fb'
        '\u1360-\u137c\u1680\u17d4-\u17d6\u1800-\u180a\u1ffd-\u2bff\u2e00-\u303f\u3099-\u309c\u30a0'
        '\u30fb\u3190-\u33ff\u4dc0-\u4dff\ue000-\uf8ff\ufd3e\ufd3f\ufe00-\ufe6f\ufeff-\uff0f'
        '\uff1a-\uff20\uff3b-\uff40\uff5b-\uff65\uffe0-\uffff\U0001f000-\U0001ffff'
        '\U00040000-\U0010ffff';
    unspaced constant text :=
        '\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff';
BEGIN
    RETURN format(
        '[A-Za-z](?:\+\+|#)'
        '|[0-9]+(?:[.,][0-9]+)+'
        '|%1$s+(?:(?:[-\u00ad\u200c\u200d\u2010\u2011]%1$s|[''\u2019](?:%2$s|[sS]%1$s))%1$s*)*'
        '|[%3$s]',
        '[^' || separators || unspaced || ']', '[^' || separators || unspaced || 'sS]', unspaced);
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.fold_unicode(token text) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN (
        SELECT normalize(string_agg(coalesce(
            (SELECT f.folded FROM mpvsm_store.character_folds f WHERE f.original = c COLLATE "C"),
            c COLLATE "C"), '' ORDER BY place), NFKC)
        FROM unnest(string_to_array(normalize(token COLLATE "C", NFKC), NULL))
             WITH ORDINALITY AS characters (c, place));
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.fold(token text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN octet_length(token) = length(token) THEN lower(token COLLATE "C")
            ELSE mpvsm_store.fold_unicode(token) END;

CREATE OR REPLACE FUNCTION mpvsm_store.spaced_key(word text) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    trimmed text COLLATE "C" := left(btrim(word, E' \t\r\n\u00a0'), 1000);
BEGIN
    RETURN regexp_replace(mpvsm_store.fold(trimmed), '[ \t\r\n]+', ' ', 'g');
END $$;

-- The stored form of a word or a term that a user asks about. Cut well past the longest word, so
-- that a document passed by mistake is merely unknown.
CREATE OR REPLACE FUNCTION mpvsm_store.key(word text) RETURNS text
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN word COLLATE "C" ~ '[^!-~]' THEN mpvsm_store.spaced_key(word)
            ELSE lower(left(word, 1000) COLLATE "C") END;

-- Callers compare the length themselves, which costs less than a call.
CREATE OR REPLACE FUNCTION mpvsm_store.refuse_long_text() RETURNS void
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RAISE invalid_parameter_value USING
        MESSAGE = format('A text is over %s MB, the limit for a context or a text in a query.',
                         mpvsm_store.max_text_bytes() >> 20),
        HINT = format('Give the part around the word, or its start: left(text, %s).',
                      mpvsm_store.max_text_bytes() / 4);
END $$;

-- In lower case, with a space for the commonest punctuation where it can't be part of a word, and one
-- at the end. A final 's is a word of its own.
CREATE OR REPLACE FUNCTION mpvsm_store.unpunctuated(content text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN replace(regexp_replace(
    lower(content COLLATE "C") || ' ',
    $$[.,']?[!"$%&()/:;?\[\]\n\u2013\u2014\u201c\u201d]+|[.,'] $$, ' ', 'g'), $$'s $$, ' s ');

CREATE OR REPLACE FUNCTION mpvsm.tokenize(content text, model text DEFAULT NULL) RETURNS text[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    spaced text COLLATE "C";
BEGIN
    IF octet_length(content) > mpvsm_store.max_text_bytes() THEN
        PERFORM mpvsm_store.refuse_long_text();
    END IF;
    -- Most sentences are then plain words between spaces. One search shows that, where matching the
    -- words would take a search for each.
    spaced := mpvsm_store.unpunctuated(content);
    IF spaced ~ '^(?: |[a-z0-9]+(?:-[a-z0-9]+)* |[0-9]+(?:[.,][0-9]+)+ )*$'
       AND spaced !~ '[^ ]{65}' THEN
        RETURN array_remove(string_to_array(spaced, ' '), '');
    END IF;
    RETURN ARRAY(
        SELECT mpvsm_store.fold(token[1])
        FROM regexp_matches(content COLLATE "C", mpvsm_store.token_pattern(), 'g') AS token
        WHERE length(token[1]) <= 64);
END $$;
COMMENT ON FUNCTION mpvsm.tokenize IS
'The words of a text, in order, in the form in which they are stored.';
