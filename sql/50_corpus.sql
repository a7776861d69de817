-- Reading the text that a model was trained on. mpvsm_db/training/addresses.py gives the layout of
-- a location: 33 bits of batch, 24 of offset, one for a capital, and 6 for the length less one.

-- A term isn't stored with the corpus. Its words' places show where it may be, and the text decides:
-- only white space between them, in one sentence. A location covers all of its words.
CREATE OR REPLACE FUNCTION mpvsm_store.term_locations(corpus integer, key text)
RETURNS SETOF bigint LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 100 AS $$
DECLARE
    term text COLLATE "C" := key;
    parts text[] COLLATE "C" := string_to_array(term, ' ');
BEGIN
    IF length(term) > 64 THEN
        RETURN;
    END IF;
    RETURN QUERY
    WITH near AS MATERIALIZED (
        SELECT r.location, ((r.last >> 7) - (r.location >> 7) + (r.last & 63) + 1)::integer AS size
        FROM (SELECT u.location, u.word, lead(u.location, cardinality(parts) - 1) OVER w AS last,
                     lead(u.word, cardinality(parts) - 1) OVER w AS last_word
              FROM (SELECT (o.batch << 31) | unnest(o.places), o.word FROM mpvsm_store.occurrences o
                    WHERE o.corpus_id = corpus AND o.word = ANY (parts)) AS u (location, word)
              WINDOW w AS (ORDER BY u.location)) r
        WHERE r.word = parts[1] AND r.last_word = parts[cardinality(parts)]
          AND (r.last >> 7) - (r.location >> 7) + (r.last & 63) < 64)
    SELECT (n.location & ~63::bigint) | (n.size - 1)
    FROM near n,
    LATERAL (SELECT ((n.location >> 7) - address)::integer AS start, text, sentence_starts
             FROM mpvsm_store.passages WHERE corpus_id = corpus AND address <= n.location >> 7
             ORDER BY address DESC LIMIT 1) p
    WHERE mpvsm_store.spaced_key(substr(p.text, p.start + 1, n.size)) = term
      AND width_bucket(p.start::smallint, p.sentence_starts)
          = width_bucket((p.start + n.size - 1)::smallint, p.sentence_starts)
    ORDER BY n.location;
END $$;

-- A word's or a term's locations in reading order. Inlined, as is the next.
CREATE OR REPLACE FUNCTION mpvsm_store.locations(corpus integer, key text)
RETURNS TABLE (location bigint) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT (o.batch << 31) | place
    FROM (SELECT batch, places FROM mpvsm_store.occurrences
          WHERE corpus_id = corpus AND word = key COLLATE "C" ORDER BY batch) o,
         unnest(o.places) AS place
    UNION ALL
    SELECT * FROM mpvsm_store.term_locations(corpus, key) WHERE strpos(key COLLATE "C", ' ') > 0
$$;

-- The passage that holds a location, and where in it the match and its sentence lie.
CREATE OR REPLACE FUNCTION mpvsm_store.use_at(corpus integer, location bigint)
RETURNS TABLE (
    document text, title text, sentence integer, start_char integer, end_char integer,
    left_context text, match text, right_context text, marked_passage text)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT d.document, d.title, p.sentences_before + s.nth - 1, p.start_char + m.start,
           p.start_char + m.start + m.size,
           left(t.sentence, m.start - b.opens),
           substr(t.sentence, m.start - b.opens + 1, m.size),
           rtrim(substr(t.sentence, m.start - b.opens + m.size + 1), E' \t\r\n'),
           replace(left(p.text, m.start), '<', ' ') || '<b>' || left(t.rest, m.size)
               || '</b>' || right(t.rest, -m.size)
    FROM (SELECT * FROM mpvsm_store.passages
          WHERE corpus_id = corpus AND address <= location >> 7 ORDER BY address DESC LIMIT 1) p,
    LATERAL (SELECT * FROM mpvsm_store.documents
             WHERE corpus_id = corpus AND document_id = p.document_id LIMIT 1) d,
    LATERAL (SELECT ((location >> 7) - p.address)::integer, (location & 63)::integer + 1)
        AS m (start, size),
    LATERAL (SELECT width_bucket(m.start::smallint, p.sentence_starts)) AS s (nth),
    LATERAL (SELECT coalesce(p.sentence_starts[s.nth], 0),
                    coalesce(p.sentence_starts[s.nth + 1], 32767)) AS b (opens, closes),
    -- Every cut decompresses the passage and counts its characters, so OFFSET keeps each to once.
    LATERAL (SELECT substr(left(p.text, b.closes), b.opens + 1), substr(p.text, m.start + 1) OFFSET 0)
        AS t (sentence, rest)
$$;

CREATE OR REPLACE FUNCTION mpvsm.occurrences(word text, model text DEFAULT NULL)
RETURNS TABLE (document text, sentence integer, start_char integer, end_char integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    corpus integer := mpvsm_store.corpus_id(mpvsm_store.model_id(model));
    key text := mpvsm_store.key(word);
BEGIN
    -- A common word is in each passage many times, so passages are read once for a stretch of 8,192
    -- characters, and each takes its slice of the stretch's locations.
    RETURN QUERY
    SELECT d.document, p.sentences_before + width_bucket(u.start::smallint, p.sentence_starts) - 1,
           p.start_char + u.start, p.start_char + u.start + u.size
    FROM (SELECT min(location) >> 7, max(location) >> 7, array_agg(location ORDER BY location)
          FROM mpvsm_store.locations(corpus, key) GROUP BY location >> 20 ORDER BY location >> 20)
        AS stretch (first, last, locations),
    LATERAL (SELECT p.address, p.document_id, p.start_char, p.sentences_before, p.sentence_starts,
                    locations[width_bucket((p.address << 7) - 1, locations) + 1 : width_bucket(
                        (lead(p.address, 1, last + 1) OVER (ORDER BY p.address) << 7) - 1, locations)]
                        AS own
             FROM mpvsm_store.passages p
             WHERE p.corpus_id = corpus AND p.address <= last AND p.address >= (
                 SELECT max(address) FROM mpvsm_store.passages
                 WHERE corpus_id = corpus AND address <= first)) p,
    LATERAL (SELECT d.document FROM mpvsm_store.documents d
             WHERE d.corpus_id = corpus AND d.document_id = p.document_id LIMIT 1) d,
    LATERAL (SELECT ((location >> 7) - p.address)::integer, (location & 63)::integer + 1
             FROM unnest(p.own) AS location) AS u (start, size)
    WHERE cardinality(p.own) > 0;
END $$;
COMMENT ON FUNCTION mpvsm.occurrences IS
'Every use of a word in the model''s corpus, in reading order. Sentences and characters are counted from 0 in the document''s text, and end_char is just past the word.';

CREATE OR REPLACE FUNCTION mpvsm.concordance(
    word text, sense bigint DEFAULT NULL, n integer DEFAULT 20, model text DEFAULT NULL)
RETURNS TABLE (
    document text, title text, left_context text, match text, right_context text, sense_id bigint)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 20
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    id integer := mpvsm_store.model_id(model);
    corpus integer := mpvsm_store.corpus_id(id);
    key text := mpvsm_store.key(word);
    wanted integer := mpvsm_store.check_row_count(n);
    examples bigint[];
    senses bigint[];
    passage text;
BEGIN
    -- Senses take turns in proportion to their shares.
    SELECT array_agg(e.location), array_agg(e.sense_id) INTO examples, senses FROM (
        SELECT x.location, s.sense_id
        FROM mpvsm_store.located_senses_of(id, key) s,
             unnest(s.examples) WITH ORDINALITY AS x (location, nth)
        WHERE sense IS NULL OR s.sense_id = sense
        ORDER BY (x.nth - 0.5) / s.share, s.rank LIMIT wanted) e;
    IF NOT EXISTS (SELECT FROM mpvsm_store.senses_of(id, key) s
                   WHERE sense IS NULL OR s.sense_id = sense) THEN
        RETURN;
    END IF;
    RETURN QUERY
    SELECT u.document, u.title, u.left_context, u.match, u.right_context, e.sense_id
    FROM unnest(examples, senses) AS e (location, sense_id),
         mpvsm_store.use_at(corpus, e.location) u;

    -- Past the stored examples, other uses are disambiguated one by one.
    wanted := wanted - coalesce(cardinality(examples), 0);
    IF wanted = 0 THEN
        RETURN;
    END IF;
    FOR document, title, left_context, match, right_context, passage IN
        SELECT u.document, u.title, u.left_context, u.match, u.right_context, u.marked_passage
        FROM mpvsm_store.locations(corpus, key) l, mpvsm_store.use_at(corpus, l.location) u
        WHERE l.location NOT IN (
            SELECT unnest(s.examples) FROM mpvsm_store.located_senses_of(id, key) s)
    LOOP
        -- What the probabilities lack of 1 belongs to hidden senses.
        sense_id := (SELECT (array_agg(d.sense_id))[1] FROM mpvsm.disambiguate(word, passage, model) d
                     HAVING max(d.probability) >= 1 - sum(d.probability));
        CONTINUE WHEN sense_id IS NULL OR sense_id <> sense;
        RETURN NEXT;
        wanted := wanted - 1;
        EXIT WHEN wanted = 0;
    END LOOP;
END $$;
COMMENT ON FUNCTION mpvsm.concordance IS
'Real uses of a word or of one of its senses, each in its sentence. Each sense''s 20 most typical come first; any more follow in reading order.';

CREATE OR REPLACE FUNCTION mpvsm.document_text(document text, model text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql STABLE PARALLEL SAFE
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    corpus integer := mpvsm_store.corpus_id(mpvsm_store.model_id(model));
    wanted text COLLATE "default" := document;
BEGIN
    -- Its passages lie between its own address and the next document's.
    RETURN (
        SELECT (SELECT coalesce(string_agg(p.text, '' ORDER BY p.address), '')
                FROM mpvsm_store.passages p
                WHERE p.corpus_id = corpus AND p.document_id = d.document_id
                  AND p.address >= d.document_id
                  AND p.address < (
                      -- Outside the subquery, row security would keep coalesce from the index.
                      SELECT coalesce(min(later.document_id), 9223372036854775807)
                      FROM mpvsm_store.documents later
                      WHERE later.corpus_id = corpus AND later.document_id > d.document_id))
        FROM mpvsm_store.documents d WHERE d.corpus_id = corpus AND d.document = wanted);
END $$;
COMMENT ON FUNCTION mpvsm.document_text IS
'The clean text of a document in the model''s corpus, in which offsets are counted.';
