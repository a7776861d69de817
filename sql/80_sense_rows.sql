-- What a merge or a hiding does to one word's rows in one version. Queries read those rows, and so
-- needn't know of edits. Other words' lists of neighbours stay as they were trained.

-- Two senses' lists take turns in proportion to their shares. Each item is kept once.
CREATE OR REPLACE FUNCTION mpvsm_store.interleaved(
    a anyarray, share_a real, b anyarray, share_b real)
RETURNS anyarray LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT ARRAY(
        SELECT item
        FROM (SELECT item, (nth - 0.5) / share_a FROM unnest(a) WITH ORDINALITY AS x (item, nth)
              UNION ALL
              SELECT item, (nth - 0.5) / share_b FROM unnest(b) WITH ORDINALITY AS y (item, nth)
        ) AS listed (item, turn)
        GROUP BY item ORDER BY min(turn), item LIMIT greatest(cardinality(a), cardinality(b)))
$$;

CREATE OR REPLACE FUNCTION mpvsm_store.merge_rows(id integer, key text, sense bigint, kept bigint)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    gone mpvsm_store.senses;
BEGIN
    SELECT * INTO gone FROM mpvsm_store.located_senses_of(id, key) s WHERE s.sense_id = sense;
    DELETE FROM mpvsm_store.senses s WHERE s.model_id = id AND s.sense_id = sense;
    UPDATE mpvsm_store.senses s
    SET keywords = mpvsm_store.interleaved(s.keywords, s.share, gone.keywords, gone.share),
        features = mpvsm_store.interleaved(s.features, s.share, gone.features, gone.share),
        examples = mpvsm_store.interleaved(
            mpvsm_store.examples_of(id, kept), s.share, gone.examples, gone.share),
        concept = coalesce(s.concept, gone.concept)
    WHERE s.model_id = id AND s.sense_id = kept;
    UPDATE mpvsm_store.prototypes p
    SET sense_id = kept, trained_sense = coalesce(p.trained_sense, sense)
    WHERE p.model_id = id AND p.word = key COLLATE "C" AND p.sense_id = sense;

    UPDATE mpvsm_store.merged_senses m SET into_sense = kept
    WHERE m.model_id = id AND m.into_sense = sense;
    INSERT INTO mpvsm_store.merged_senses (model_id, word, sense_id, into_sense)
    VALUES (id, key, sense, kept);
END $$;

-- The prototypes stay. Without them, the sense's uses would all go to the word's other senses.
CREATE OR REPLACE FUNCTION mpvsm_store.hide_rows(id integer, key text, sense bigint)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM mpvsm_store.senses s WHERE s.model_id = id AND s.sense_id = sense;
    UPDATE mpvsm_store.prototypes p
    SET hidden = CASE WHEN p.sense_id = sense THEN true ELSE p.hidden END,
        prior = coalesce(p.prior, p.share)
    WHERE p.model_id = id AND p.word = key COLLATE "C";
END $$;

-- Shares, counts and ranks, from the prototypes.
CREATE OR REPLACE FUNCTION mpvsm_store.recount_senses(id integer, key text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    shown float8 := (SELECT sum(p.share::float8) FROM mpvsm_store.prototypes_of(id, key) p);
BEGIN
    UPDATE mpvsm_store.prototypes p SET share = p.share / shown
    WHERE p.model_id = id AND p.word = key COLLATE "C";
    UPDATE mpvsm_store.senses s SET share = t.share, occurrences = t.occurrences, rank = t.rank
    FROM (SELECT p.sense_id, sum(p.share::float8) AS share, sum(p.occurrences) AS occurrences,
                 row_number() OVER (ORDER BY sum(p.share::float8) DESC, p.sense_id) AS rank
          FROM mpvsm_store.prototypes_of(id, key) p GROUP BY p.sense_id) t
    WHERE s.model_id = id AND s.sense_id = t.sense_id;

    -- As Inventory.ambiguities: the two senses that are most evenly used and furthest apart.
    WITH sense AS MATERIALIZED (
        SELECT s.sense_id, s.share, q.plain, q.concepts,
               sqrt(mpvsm_store.match(q.plain, q.concepts, q.plain, q.concepts)) AS length
        FROM mpvsm_store.senses_of(id, key) s,
             mpvsm_store.query_vector(id, key, NULL, s.sense_id, false, NULL) q)
    UPDATE mpvsm_store.words w
    SET senses = (SELECT count(*) FROM sense),
        ambiguity = (
            SELECT least(1, coalesce(max(4 * a.share * b.share * (1 - coalesce(
                mpvsm_store.match(a.plain, a.concepts, b.plain, b.concepts)
                / nullif(a.length * b.length, 0), 0))), 0))
            FROM sense a JOIN sense b ON a.sense_id <> b.sense_id)
    WHERE w.model_id = id AND w.word = key COLLATE "C";
END $$;

-- The word's own vectors, once it has gained or lost prototypes.
CREATE OR REPLACE FUNCTION mpvsm_store.average_prototypes(id integer, key text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    mean record := mpvsm_store.query_vector(id, key, NULL, NULL, false, NULL);
    plain mpvsm_store.model_versions.synonym_scale%TYPE :=
        mpvsm_store.unit(mpvsm_store.single(mean.plain, NULL));
BEGIN
    UPDATE mpvsm_store.words w
    SET as_synonym = coalesce(w.as_synonym, w.vector),
        vector = CASE WHEN w.vector IS NOT NULL THEN plain END,
        sparse = CASE WHEN w.sparse IS NOT NULL THEN
            coalesce(mpvsm_store.in_memory(mean.concepts), mpvsm_store.sparsely(plain), w.sparse) END,
        mean_length = coalesce(
            sqrt(mpvsm_store.match(mean.plain, mean.concepts, mean.plain, mean.concepts)), 0),
        -- A prototype's greatest relevance, over its greatest entry, is its length before scaling.
        concepts = CASE WHEN w.concepts IS NOT NULL THEN coalesce((
            SELECT mpvsm_store.in_memory(mpvsm_store.sparse_sum(array_agg(p.sparse), array_agg(
                (SELECT max(r) FROM unnest(p.relevances) r)
                / (SELECT max(e.value) FROM mpvsm_store.entries(p.sparse) e))))
            FROM mpvsm_store.prototypes_of(id, key) p), w.concepts) END
    WHERE w.model_id = id AND w.word = key COLLATE "C";
END $$;

-- The stored near-synonyms, as mpvsm_db/algorithms/synonyms.py lays them out. The candidates are
-- the word's best, then each sense's, then those that it had.
CREATE OR REPLACE FUNCTION mpvsm_store.rank_synonyms(id integer, key text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    own_family integer := (SELECT w.family FROM mpvsm_store.word_of(id, key) w);
    by_concepts boolean := mpvsm_store.has_concepts(id);
    scale mpvsm_store.model_versions.synonym_scale%TYPE :=
        (SELECT v.synonym_scale FROM mpvsm_store.model_versions v WHERE v.model_id = id);
    had text[];
    stored integer;
    listed text[];
BEGIN
    SELECT c.candidates, cardinality(c.scores) INTO had, stored
    FROM mpvsm_store.synonym_candidates c WHERE c.model_id = id AND c.word = key COLLATE "C";
    IF stored = 0 THEN
        RETURN;
    END IF;
    SELECT array_agg(f.word ORDER BY f.list, f.place) INTO listed FROM (
        SELECT DISTINCT ON (w.family) c.*
        FROM (SELECT n.word, asked.rank, n.place
              FROM (SELECT NULL, 0 UNION ALL
                    SELECT s.sense_id, s.rank FROM mpvsm_store.senses_of(id, key) s
                   ) AS asked (sense, rank),
                   mpvsm_store.query_vector(id, key, NULL, asked.sense, false, scale) q,
                   mpvsm_store.scan(id, own_family, q.plain, q.concepts, stored, key)
                       WITH ORDINALITY AS n (word, score, place)
              UNION ALL
              SELECT h.word, NULL, h.place FROM unnest(had) WITH ORDINALITY AS h (word, place)
             ) AS c (word, list, place),
             mpvsm_store.word_of(id, c.word) w
        ORDER BY w.family, c.list, c.place) f;

    WITH own AS MATERIALIZED (
        SELECT p.prototype_id, p.sense_id, p.sparse, CASE WHEN NOT by_concepts THEN mpvsm_store.half(
                   mpvsm_store.times(mpvsm_store.single(p.dense, p.sparse), scale)) END AS plain
        FROM mpvsm_store.prototypes_of(id, key) p),
    scored AS MATERIALIZED (
        SELECT p.prototype_id, p.sense_id, c.word, c.place,
               w.prior + mpvsm_store.match(coalesce(w.as_synonym, w.vector), w.sparse_as_synonym,
                                           p.plain, CASE WHEN by_concepts THEN p.sparse END)
                   - coalesce(asked.setbacks[array_position(asked.set_back, w.family)], 0) AS score
        FROM mpvsm_store.word_of(id, key) asked, unnest(listed) WITH ORDINALITY AS c (word, place),
             LATERAL (SELECT * FROM mpvsm_store.word_of(id, c.word) LIMIT 1) w, own p),
    by_sense AS (
        SELECT s.sense_id, s.word, s.place, avg(s.score) AS score FROM scored s GROUP BY 1, 2, 3),
    prototypes AS (
        UPDATE mpvsm_store.prototypes p SET candidate_scores = t.scores
        FROM (SELECT s.prototype_id, array_agg(s.score::real ORDER BY s.place) AS scores
              FROM scored s GROUP BY 1) t
        WHERE p.model_id = id AND p.word = key COLLATE "C" AND p.prototype_id = t.prototype_id),
    senses AS (
        UPDATE mpvsm_store.senses s SET synonyms = t.words[:10], synonym_scores = t.scores[:10]
        FROM (SELECT b.sense_id, array_agg(b.word ORDER BY b.score DESC, b.place) AS words,
                     array_agg(b.score ORDER BY b.score DESC, b.place) AS scores
              FROM by_sense b GROUP BY 1) t
        WHERE s.model_id = id AND s.sense_id = t.sense_id)
    UPDATE mpvsm_store.synonym_candidates c
    SET candidates = listed,
        scores = ARRAY(SELECT avg(s.score) FROM scored s WHERE s.place <= stored
                       GROUP BY s.place ORDER BY s.place),
        sense_ids = ARRAY(SELECT DISTINCT ON (b.place) b.sense_id FROM by_sense b
                          WHERE b.place <= stored ORDER BY b.place, b.score DESC, b.sense_id)
    WHERE c.model_id = id AND c.word = key COLLATE "C";
END $$;

-- A word's rows as JSON, which outlasts new columns.
CREATE OR REPLACE FUNCTION mpvsm_store.saved_rows(id integer, key text)
RETURNS jsonb LANGUAGE sql STABLE SET extra_float_digits = 1 AS $$
    SELECT jsonb_build_object(
        'words', (SELECT jsonb_agg(w) FROM mpvsm_store.word_of(id, key) w),
        'senses', (SELECT jsonb_agg(s) FROM mpvsm_store.located_senses_of(id, key) s),
        'prototypes', (SELECT jsonb_agg(p) FROM mpvsm_store.prototypes_of(id, key) p),
        'synonym_candidates', (SELECT jsonb_agg(c) FROM mpvsm_store.synonym_candidates c
                               WHERE c.model_id = id AND c.word = key COLLATE "C"))
$$;

CREATE OR REPLACE FUNCTION mpvsm_store.restore_rows(id integer, key text, saved jsonb)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    name text;
    corpus integer := mpvsm_store.corpus_id(id);
BEGIN
    FOR name IN SELECT t.key FROM jsonb_each(saved) t WHERE t.value <> 'null' LOOP
        EXECUTE format('DELETE FROM mpvsm_store.%I WHERE model_id = $1 AND word = $2 COLLATE "C"', name)
            USING id, key;
        EXECUTE format('INSERT INTO mpvsm_store.%1$I'
                       ' SELECT * FROM jsonb_populate_recordset(NULL::mpvsm_store.%1$I, $1)', name)
            USING saved -> name;
    END LOOP;
    DELETE FROM mpvsm_store.merged_senses m WHERE m.model_id = id AND m.word = key COLLATE "C";
    -- A sync may have deleted some of the text since.
    UPDATE mpvsm_store.senses s
    SET examples = ARRAY(
        SELECT x.location
        FROM unnest(mpvsm_store.examples_of(id, s.sense_id)) WITH ORDINALITY AS x (location, nth)
        WHERE x.location IN (SELECT l.location FROM mpvsm_store.locations(corpus, key) l)
        ORDER BY x.nth)
    WHERE s.model_id = id AND s.word = key COLLATE "C";
END $$;
