-- Guessing what an unknown word stands for. Every step looks words up in the index on words, so no
-- extension is needed. The endings and prefixes are English; the rest suits any alphabet.

-- Known words one edit away. `slip` marks the edits that people make most: a doubled letter, a
-- hyphen or a swap, in a word that isn't rare.
-- The shorter a word, the fewer edits count, or anything would find something.
CREATE OR REPLACE FUNCTION mpvsm_store.one_edit_from(id integer, key text)
RETURNS TABLE (word text, slip boolean, cost float8) LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    typed text COLLATE "C" := key;
    letters text[] COLLATE "C" := ARRAY(
        SELECT DISTINCT string_to_table('abcdefghijklmnopqrstuvwxyz-' || typed, NULL));
BEGIN
    RETURN QUERY
    WITH places AS (
        SELECT i, substr(typed, i, 1) AS own, right(left(typed, i - 1), 1) AS previous
        FROM generate_series(1, length(typed) + 1) AS i),
    edits (edit, price, i) AS (
        SELECT overlay(typed PLACING reverse(substr(typed, i, 2)) FROM i), 0, i FROM places
        UNION ALL
        SELECT overlay(typed PLACING letter FROM i FOR 0),
               CASE WHEN letter IN (own, '-') THEN 0 ELSE 2 END, i
        FROM places, unnest(letters) AS letter
        UNION ALL
        SELECT overlay(typed PLACING '' FROM i FOR 1),
               CASE WHEN own IN (previous, '-') THEN 0 ELSE 4 END, i
        FROM places
        UNION ALL
        SELECT overlay(typed PLACING letter FROM i FOR 1),
               CASE WHEN own || letter ~ '^([aeiouy]+|[csz]+|[^a-z0-9].)$' THEN 3 ELSE 5 END, i
        FROM places, unnest(letters) AS letter WHERE own <> '')
    SELECT w.word COLLATE "default", e.price = 0 AND w.word_id < 40000, e.price + ln(w.word_id + 100.0::float8)
    FROM (SELECT edit, min(price + CASE WHEN i = 1 AND price > 0 THEN 2 ELSE 0 END) AS price
          FROM edits WHERE edit <> typed GROUP BY edit) e,
         LATERAL (SELECT * FROM mpvsm_store.word_of(id, e.edit) LIMIT 1) w
    WHERE e.price <= length(typed) AND (e.price = 0 OR length(typed) > 3)
      AND (length(typed) > 5 OR w.word_id < 20000);
END $$;

-- Known words that it may be an inflection of, or be derived from.
CREATE OR REPLACE FUNCTION mpvsm_store.stems_of(id integer, key text)
RETURNS TABLE (word text, derived boolean, cost float8) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT w.word COLLATE "default", rule.derived,
           ln(w.word_id + 100.0::float8) + 3 * (length(key) - length(stem))
    FROM (VALUES (false, '(?<!s)s', '{""}'::text[]),
                 (false, '(?<=[sxzho])es', '{""}'),
                 (false, 'ie[sd]', '{y}'),
                 (false, '(ed|ing)', '{"",e,ed,ing}'),
                 (false, '((?<=b)b|(?<=d)d|(?<=g)g|(?<=m)m|(?<=n)n|(?<=p)p|(?<=t)t)(ed|ing)', '{""}'),
                 (true, '(ness|ly|ment|ful|ship|hood|like|ish)s?', '{""}'),
                 (true, 'i(ness|ly|er|est|fication)', '{y,ify}'),
                 (true, '(er|est|able|ability|ity|is[mt]|i[sz](e|ed|ing|ation)|ation|ally)s?', '{"",e}'),
                 (true, 'bility', '{ble}'),
                 (true, 'ions?', '{"",e}')) AS rule (derived, ending, replacements),
         regexp_replace(key COLLATE "C", rule.ending || '$', '') AS stem,
         unnest(rule.replacements) AS replacement,
         LATERAL (SELECT * FROM mpvsm_store.word_of(id, stem || replacement) LIMIT 1) w
    WHERE stem <> key COLLATE "C" AND length(stem || replacement) > 3
$$;

-- The known last part of a compound, unless a part reverses its meaning. Without a hyphen the
-- first part must be a prefix or a common word, since rare words can be found in anything.
CREATE OR REPLACE FUNCTION mpvsm_store.heads_of(id integer, key text)
RETURNS TABLE (word text, cost float8) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT w.word COLLATE "default", i + w.cost
    FROM generate_series(1, length(key) - 3) AS i, left(key COLLATE "C", i) AS front,
         substr(key COLLATE "C", i + 1) AS head,
         LATERAL (SELECT h.word, 0::float8 AS cost FROM mpvsm_store.word_of(id, head) h
                  UNION ALL
                  SELECT s.word, 0.5 FROM mpvsm_store.stems_of(id, head) s WHERE NOT s.derived) w
    WHERE front !~ '^(un|non|anti|dis|counter|de|no)-?$' AND head NOT IN ('less', 'free')
      AND front !~ '.-.*[^-]$'
      AND (front LIKE '%-'
           OR length(head) > 3 AND (
               front ~ '^(re|co|pre|sub|bio|eco|geo|neo|micro|nano|mega|multi|cyber|crypto|hyper|ultra)$'
               OR i > 2 AND EXISTS (SELECT FROM mpvsm_store.word_of(id, front) f
                                    WHERE f.word_id < CASE i WHEN 3 THEN 3000 ELSE 12000 END)))
$$;

-- A word's consonants, roughly as they sound.
CREATE OR REPLACE FUNCTION mpvsm_store.consonants(word text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(translate(replace(word COLLATE "C", 'ph', 'f'), 'zcaeiouyh', 'ss'), '(.)\1+', '\1', 'g');

-- Several slips in a long word leave its start and most of its letter pairs, or its consonants.
CREATE OR REPLACE FUNCTION mpvsm_store.lookalikes(id integer, key text)
RETURNS TABLE (word text, likeness float8) LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    typed text COLLATE "C" := key;
    pairs text[] COLLATE "C" :=
        ARRAY(SELECT DISTINCT substr(typed, i, 2) FROM generate_series(1, length(typed)) AS i);
BEGIN
    RETURN QUERY
    SELECT w.word COLLATE "default", o.overlap - 0.02 * ln(1 + w.word_id / 5000.0::float8)
           + 0.15 * (mpvsm_store.consonants(w.word) = mpvsm_store.consonants(typed))::integer
    FROM mpvsm_store.words w,
    LATERAL (SELECT 2.0::float8 * count(*) / (length(w.word) + length(typed)) AS overlap
             FROM unnest(pairs) AS pair WHERE strpos(w.word, pair) > 0) o
    WHERE w.model_id = id AND abs(length(w.word) - length(typed)) <= 2 AND o.overlap >= 0.55
      AND w.word >= left(typed, 2) AND w.word < left(typed, 2) || chr(1114111);
END $$;

-- Up to five known words that may be meant, likeliest first. A guess takes the first.
CREATE OR REPLACE FUNCTION mpvsm_store.spellings(id integer, key text) RETURNS text[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    close text[];
BEGIN
    -- A number that is one digit out is another number.
    IF key IS NULL OR length(key) NOT BETWEEN 3 AND 64 OR key COLLATE "C" ~ '^[0-9.,-]+$' THEN
        RETURN '{}';
    END IF;
    close := ARRAY(
        SELECT c.word FROM (
            SELECT e.word, CASE WHEN e.slip THEN 1 ELSE 3 END, e.cost
            FROM mpvsm_store.one_edit_from(id, key) e
            UNION ALL
            SELECT s.word, 2, s.cost FROM mpvsm_store.stems_of(id, key) s WHERE NOT s.derived
        ) AS c (word, tier, cost)
        GROUP BY c.word ORDER BY min(ARRAY[c.tier, c.cost]), c.word COLLATE "C" LIMIT 5);
    IF cardinality(close) > 0 THEN
        RETURN close;
    END IF;
    RETURN ARRAY(
        SELECT c.word FROM (
            SELECT l.word, CASE WHEN l.likeness >= 0.8 THEN 1 ELSE 4 END, -l.likeness
            FROM mpvsm_store.lookalikes(id, key) l WHERE length(key) > 6 AND l.likeness >= 0.69
            UNION ALL
            SELECT s.word, 2, s.cost FROM mpvsm_store.stems_of(id, key) s
            UNION ALL
            SELECT h.word, 3, h.cost FROM mpvsm_store.heads_of(id, key) h
        ) AS c (word, tier, cost)
        GROUP BY c.word ORDER BY min(ARRAY[c.tier, c.cost]), c.word COLLATE "C" LIMIT 5);
END $$;
