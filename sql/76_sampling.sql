-- Looking at a word's uses at a cost that doesn't grow with how many there are. Samples are evenly
-- spaced, not random, so the same question always gets the same answer.

-- n places spread over arrays of these sizes. An array can only be read whole, so when they are
-- long the places are bunched in a few, chosen in proportion to their sizes.
CREATE OR REPLACE FUNCTION mpvsm_store.spread(
    sizes integer[], n integer, budget integer DEFAULT 800000)
RETURNS TABLE (part integer, nths integer[]) LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    WITH layout AS MATERIALIZED (
        SELECT array_agg(before) AS starts, sum(size) AS total, least(n, sum(size))::bigint AS wanted,
               CASE WHEN sum(size) <= budget THEN least(n, sum(size))
                    ELSE least(n, greatest(4, budget / avg(size))) END::bigint AS bunches
        FROM (SELECT size, sum(size) OVER (ORDER BY place) - size
              FROM unnest(sizes) WITH ORDINALITY AS s (size, place)) AS s (size, before))
    SELECT part, ARRAY(SELECT DISTINCT floor((j - 0.5) * sizes[part] / taken)::integer + 1
                       FROM generate_series(1, taken) AS j)
    FROM (SELECT width_bucket((2 * (i * bunches / wanted) + 1) * total / (2 * bunches), starts),
                 count(*)
          FROM layout, generate_series(0, wanted - 1) AS i WHERE total > 0
          GROUP BY 1) AS chosen (part, taken)
$$;

-- The rarest word of a term, by which it is looked for, and the characters before that word.
CREATE OR REPLACE FUNCTION mpvsm_store.anchor(
    id integer, key text, OUT word text, OUT lead integer, OUT rarity float8)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT part, strpos(' ' || key || ' ' COLLATE "C", ' ' || part || ' ') - 1,
           greatest(1, w.occurrences::float8 / greatest(1, term.occurrences))
    FROM mpvsm_store.word_of(id, key) term
    CROSS JOIN unnest(string_to_array(key COLLATE "C", ' ')) AS part
    LEFT JOIN LATERAL (SELECT * FROM mpvsm_store.word_of(id, part) LIMIT 1) w ON true
    ORDER BY w.occurrences NULLS FIRST LIMIT 1
$$;

-- Of some locations of a key's anchor, those that are in a use of the key, as locations of that use.
CREATE OR REPLACE FUNCTION mpvsm_store.anchored(
    corpus integer, key text, lead integer, locations bigint[])
RETURNS bigint[] LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    size integer := length(key);
BEGIN
    IF strpos(key COLLATE "C", ' ') = 0 THEN
        RETURN locations;
    END IF;
    RETURN ARRAY(
        SELECT (opens << 7) | (size - 1)
        FROM (SELECT (unnest(locations) >> 7) - lead) AS l (opens),
        LATERAL (SELECT (opens - address)::integer AS start, text, sentence_starts
                 FROM mpvsm_store.passages WHERE corpus_id = corpus AND address <= opens
                 ORDER BY address DESC LIMIT 1) p,
        -- With a character on each side, lest the term be the inside of longer words.
        LATERAL (SELECT substr(p.text, p.start, size + 2) OFFSET 0) AS e (excerpt)
        WHERE CASE WHEN strpos(mpvsm_store.fold(excerpt) COLLATE "C", key COLLATE "C") > 0 THEN
            array_to_string(mpvsm.tokenize(excerpt), ' ') = key COLLATE "C"
            AND width_bucket(p.start::smallint, p.sentence_starts)
                = width_bucket((p.start + size - 1)::smallint, p.sentence_starts) END);
END $$;

-- Up to n locations from all over the corpus.
CREATE OR REPLACE FUNCTION mpvsm_store.sampled_locations(id integer, key text, n integer)
RETURNS bigint[] LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    corpus integer := mpvsm_store.corpus_id(id);
    anchor record := mpvsm_store.anchor(id, key);
    batches bigint[];
    sizes integer[];
    sampled bigint[];
BEGIN
    IF anchor IS NULL THEN
        RETURN '{}';
    END IF;
    SELECT array_agg(o.batch ORDER BY o.batch), array_agg(o.occurrences ORDER BY o.batch)
    INTO batches, sizes FROM mpvsm_store.occurrences o
    WHERE o.corpus_id = corpus AND o.word = anchor.word COLLATE "C";
    sampled := mpvsm_store.anchored(corpus, key, anchor.lead, ARRAY(
        SELECT (o.batch << 31) | o.places[nth]
        FROM mpvsm_store.spread(sizes, least(n * least(anchor.rarity, 6), 2e9)::integer) s,
        -- Appending nothing fetches the array once, and not for each subscript.
        LATERAL (SELECT batch, places || '{}' AS places FROM mpvsm_store.occurrences
                 WHERE corpus_id = corpus AND word = anchor.word COLLATE "C"
                   AND batch + 0 = batches[s.part] LIMIT 1) o,
        unnest(s.nths) AS nth ORDER BY 1));
    IF cardinality(sampled) > n THEN
        RETURN ARRAY(SELECT sampled[nth] FROM mpvsm_store.spread(ARRAY[cardinality(sampled)], n) s,
                     unnest(s.nths) AS nth ORDER BY 1);
    ELSIF anchor.rarity > 6 THEN
        -- A term of much commoner words is seldom hit, so its stored examples make up the number.
        RETURN sampled || ARRAY(
            SELECT e.location
            FROM mpvsm_store.located_senses_of(id, key) s,
                 unnest(s.examples) WITH ORDINALITY AS e (location, nth)
            WHERE e.location >> 7 NOT IN (SELECT unnest(sampled) >> 7)
            ORDER BY e.nth / s.share LIMIT n - cardinality(sampled));
    END IF;
    RETURN sampled;
END $$;

-- Up to n locations within 100 characters of another word in their passage, from a bounded search.
CREATE OR REPLACE FUNCTION mpvsm_store.locations_near(id integer, key text, other text, n integer)
RETURNS bigint[] LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    corpus integer := mpvsm_store.corpus_id(id);
    anchor record := mpvsm_store.anchor(id, key);
    neighbour text := coalesce((mpvsm_store.anchor(id, other)).word, other);
    pair record;
    few integer[];
    many integer[];
    hits bigint[];
    near bigint[] := '{}';
    effort bigint := 0;
BEGIN
    FOR pair IN
        SELECT a.batch, a.places AS own, b.places AS others, a.occurrences <= b.occurrences AS rarer
        FROM mpvsm_store.occurrences a JOIN mpvsm_store.occurrences b USING (corpus_id, batch)
        WHERE corpus_id = corpus AND a.word = anchor.word COLLATE "C"
          AND b.word = neighbour COLLATE "C" AND a.word <> b.word
        ORDER BY least(a.occurrences, b.occurrences) DESC, a.batch
    LOOP
        few := (CASE WHEN pair.rarer THEN pair.own ELSE pair.others END)[:10000];
        many := CASE WHEN pair.rarer THEN pair.others ELSE pair.own END || '{}';
        -- Places are in order, so width_bucket is a binary search.
        hits := ARRAY(
            SELECT (pair.batch << 31) | CASE WHEN pair.rarer THEN place ELSE beside END
            FROM (SELECT place, CASE WHEN nth = 0 OR many[nth + 1] - place < place - many[nth]
                                     THEN many[nth + 1] ELSE many[nth] END
                  FROM (SELECT place, width_bucket(place, many) FROM unnest(few) AS place OFFSET 0)
                      AS found (place, nth)) AS p (place, beside)
            WHERE CASE WHEN abs(beside - place) <= 100 << 7 THEN NOT EXISTS (
                SELECT FROM mpvsm_store.passages
                WHERE corpus_id = corpus AND address > (pair.batch << 24) | (least(place, beside) >> 7)
                  AND address <= (pair.batch << 24) | (greatest(place, beside) >> 7)) END
            LIMIT n * least(anchor.rarity + 2, 6));
        near := near || mpvsm_store.anchored(corpus, key, anchor.lead, ARRAY(
            SELECT DISTINCT unnest(hits) ORDER BY 1));
        effort := effort + 50 * cardinality(few) + cardinality(many) + 1000 * cardinality(hits) / 6;
        EXIT WHEN cardinality(near) >= n OR effort > 1000000 + 1000::bigint * n;
    END LOOP;
    RETURN near[:n];
END $$;

-- Each use with its likeliest sense, which is NULL if that is hidden, and its context's vector.
CREATE OR REPLACE FUNCTION mpvsm_store.labelled_uses(id integer, key text, locations bigint[])
RETURNS TABLE (
    document text, title text, left_context text, match text, right_context text, sense_id bigint,
    probability real, location bigint, around halfvec)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    corpus integer := mpvsm_store.corpus_id(id);
    -- Characters that hold the window's words. Tokenizing the rest would take most of the time.
    reach integer := (SELECT 40 + 8 * cardinality(v.distance_weights)
                      FROM mpvsm_store.model_versions v WHERE v.model_id = id);
BEGIN
    RETURN QUERY
    SELECT u.document, u.title, u.left_context, u.match, u.right_context, best.sense_id,
           best.probability, l.location, c.around
    FROM unnest(locations) AS l (location),
    LATERAL (SELECT * FROM mpvsm_store.use_at(corpus, l.location) OFFSET 0) u,
    LATERAL (SELECT mpvsm_store.context_vector(id, key, substr(
                 u.marked_passage, strpos(u.marked_passage COLLATE "C", '<b>') - reach,
                 2 * reach + length(u.match) + 7)) OFFSET 0) AS c (around)
    LEFT JOIN LATERAL (
        SELECT s.sense_id, mpvsm_store.score(s.chance) AS probability
        FROM (SELECT p.sense_id, sum(p.probability) AS chance, sum(sum(p.probability)) OVER () AS shown
              FROM mpvsm_store.posterior(id, key, false, c.around, NULL) p GROUP BY p.sense_id) s
        WHERE s.chance >= 1 - s.shown ORDER BY s.chance DESC, 1 LIMIT 1) best ON true;
END $$;

-- A location's date, in UTC.
CREATE OR REPLACE FUNCTION mpvsm_store.day_at(corpus integer, location bigint)
RETURNS TABLE (day date) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT (date AT TIME ZONE 'UTC')::date FROM mpvsm_store.documents
    WHERE corpus_id = corpus AND document_id <= location >> 7 ORDER BY document_id DESC LIMIT 1
$$;

CREATE OR REPLACE AGGREGATE mpvsm_store.joined(anycompatiblearray) (
    SFUNC = array_cat, STYPE = anycompatiblearray, INITCOND = '{}', PARALLEL = SAFE
);

-- Uses whose documents have dates: of 1,500 tags, or of the 50 uses that an untagged word's timeline
-- is estimated from.
CREATE OR REPLACE FUNCTION mpvsm_store.dated_uses(id integer, key text)
RETURNS TABLE (day date, location bigint) LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    corpus integer := mpvsm_store.corpus_id(id);
    shards bigint[];
    sizes integer[];
    locations bigint[];
BEGIN
    -- An array's size is known without fetching it: a header, and 4 bytes for each tag.
    SELECT array_agg(t.shard), array_agg(t.size) INTO shards, sizes
    FROM (SELECT shard, sum((pg_column_size(start_chars) - 20) / 4)::integer AS size
          FROM mpvsm_store.tags WHERE model_id = id AND word = key COLLATE "C"
          GROUP BY shard ORDER BY shard) t;
    IF shards IS NULL THEN
        locations := mpvsm_store.sampled_locations(id, key, 50);
    ELSE
        -- A document's id is its address. One that runs on into another batch is left out there.
        locations := ARRAY(
            SELECT ((t.documents[nth] + t.starts[nth]) << 7) | (t.ends[nth] - t.starts[nth] - 1)
            FROM mpvsm_store.spread(sizes, 1500, 150000) s,
            LATERAL (SELECT mpvsm_store.joined(document_ids), mpvsm_store.joined(start_chars),
                            mpvsm_store.joined(end_chars)
                     FROM mpvsm_store.tags
                     WHERE model_id = id AND word = key COLLATE "C" AND shard = shards[s.part])
                AS t (documents, starts, ends),
            unnest(s.nths) AS nth
            WHERE (t.documents[nth] & 16777215) + t.starts[nth] < 8000000);
    END IF;
    RETURN QUERY
    SELECT d.day, l.location
    FROM unnest(locations) AS l (location), mpvsm_store.day_at(corpus, l.location) d
    WHERE d.day IS NOT NULL;
END $$;
