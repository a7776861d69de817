-- What the explorer shows of a word's uses, and of builds.

CREATE OR REPLACE FUNCTION mpvsm.typical_uses(
    word text, n integer DEFAULT 3, model text DEFAULT NULL)
RETURNS TABLE (
    document text, title text, left_context text, match text, right_context text, sense_id bigint)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    id integer := mpvsm_store.model_id(model);
    wanted integer := mpvsm_store.check_row_count(n);
BEGIN
    RETURN QUERY
    SELECT c.* FROM (SELECT * FROM mpvsm_store.senses_of(id, mpvsm_store.key(word)) ORDER BY rank) s,
         mpvsm.concordance(s.word, s.sense_id, least(wanted, cardinality(
             mpvsm_store.examples_of(id, s.sense_id))), model) c;
END $$;
COMMENT ON FUNCTION mpvsm.typical_uses IS
'Up to n of the 20 most typical uses of each sense, largest sense first. Unlike concordance, it never searches the corpus for more.';

CREATE OR REPLACE FUNCTION mpvsm.sample_uses(
    word text, n integer DEFAULT 50, near text DEFAULT NULL, since date DEFAULT NULL,
    until date DEFAULT NULL, model text DEFAULT NULL)
RETURNS TABLE (
    document text, title text, left_context text, match text, right_context text, sense_id bigint,
    probability real, date date)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 50
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    id integer := mpvsm_store.model_id(model);
    corpus integer := mpvsm_store.corpus_id(id);
    key text := mpvsm_store.key(word);
    wanted integer := mpvsm_store.check_row_count(n);
    period daterange := CASE WHEN since > until THEN 'empty' ELSE daterange(since, until) END;
    locations bigint[];
BEGIN
    IF NOT EXISTS (SELECT FROM mpvsm_store.word_of(id, key)) THEN
        RETURN;
    ELSIF near IS NOT NULL THEN
        locations := mpvsm_store.locations_near(id, key, mpvsm_store.key(near), wanted);
    ELSIF period = '(,)' THEN
        locations := mpvsm_store.sampled_locations(id, key, wanted);
    ELSE
        locations := ARRAY(SELECT d.location FROM mpvsm_store.dated_uses(id, key) d
                           WHERE d.day <@ period ORDER BY hashint8(d.location) LIMIT wanted);
    END IF;
    RETURN QUERY
    SELECT u.document, u.title, u.left_context, u.match, u.right_context, u.sense_id,
           u.probability, d.day
    FROM mpvsm_store.labelled_uses(id, key, locations) u, mpvsm_store.day_at(corpus, u.location) d
    WHERE period = '(,)' OR d.day <@ period ORDER BY u.location;
END $$;
COMMENT ON FUNCTION mpvsm.sample_uses IS
'Up to n uses from all over the corpus, each with its likeliest sense. With near, uses within 100 characters of that word. With since or until (exclusive), uses of that period, best found if the word is tagged. The search is bounded, so it may miss some.';

CREATE OR REPLACE FUNCTION mpvsm.sense_timeline(word text, model text DEFAULT NULL)
RETURNS TABLE (month date, sense_id bigint, uses bigint, is_sample boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 50
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    id integer := mpvsm_store.model_id(model);
    key text COLLATE "C" := mpvsm_store.key(word);
    published text := (SELECT n.name FROM mpvsm_store.model_names n WHERE n.model_id = id);
BEGIN
    IF EXISTS (SELECT FROM mpvsm.tagged_words t WHERE t.model = published AND t.word = key) THEN
        RETURN QUERY
        SELECT t.month, t.sense_id, t.occurrences, false FROM mpvsm.sense_trends t
        WHERE t.model = published AND t.word = key AND t.month IS NOT NULL ORDER BY 1, 2;
    ELSE
        RETURN QUERY
        WITH dated AS MATERIALIZED (SELECT * FROM mpvsm_store.dated_uses(id, key))
        SELECT date_trunc('month', d.day::timestamp)::date, u.sense_id, count(*), true
        FROM dated d JOIN mpvsm_store.labelled_uses(
            id, key, ARRAY(SELECT s.location FROM dated s)) u USING (location)
        GROUP BY 1, 2 ORDER BY 1, 2;
    END IF;
END $$;
COMMENT ON FUNCTION mpvsm.sense_timeline IS
'A word''s dated uses by month and sense: those in sense_trends if it is tagged, else a sample of 50. sense_id is NULL where unsure.';

-- Where contexts lie along a principal component, found by power iteration and uncorrelated with an
-- `earlier` one. Differences between senses count for more in choosing the direction, but the
-- contexts are projected on it as they are.
CREATE OR REPLACE FUNCTION mpvsm_store.component(contexts vector[], senses bigint[], earlier float8[])
RETURNS float8[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
    scores float8[] := ARRAY(
        SELECT sin(coalesce(sense, 0) * (1 + (earlier IS NULL)::integer)) + 0.1 * sin(nth)
        FROM unnest(senses) WITH ORDINALITY AS s (sense, nth));
    axis mpvsm_store.model_versions.synonym_scale%TYPE;
BEGIN
    FOR round IN 1..4 LOOP
        SELECT mpvsm_store.total(mpvsm_store.scaled(s.context, round(s.weight * 1e4) / 1e4)) INTO axis
        FROM (SELECT u.context, 0.1 * u.score + 0.9 * avg(u.score) OVER (PARTITION BY u.sense)
                                - avg(u.score) OVER ()
              FROM unnest(contexts, senses, scores) AS u (context, sense, score)) AS s (context, weight);
        scores := ARRAY(
            SELECT coalesce((r.rest - avg(r.rest) OVER ()) / nullif(stddev_pop(r.rest) OVER (), 0), 0)
            FROM (SELECT p.nth, p.along - coalesce(p.other * avg(p.along * p.other) OVER (), 0)
                  FROM (SELECT u.nth, u.other, mpvsm_store.dot(u.context, axis) AS along
                        FROM unnest(contexts, earlier) WITH ORDINALITY AS u (context, other, nth)) p
                 ) AS r (nth, rest)
            ORDER BY r.nth);
    END LOOP;
    RETURN scores;
END $$;

CREATE OR REPLACE FUNCTION mpvsm.occurrence_map(
    word text, n integer DEFAULT 50, model text DEFAULT NULL)
RETURNS TABLE (
    document text, title text, left_context text, match text, right_context text, sense_id bigint,
    probability real, x real, y real)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 50
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    id integer := mpvsm_store.model_id(model);
    key text := mpvsm_store.key(word);
    locations bigint[] := mpvsm_store.sampled_locations(id, key, mpvsm_store.check_row_count(n));
BEGIN
    RETURN QUERY
    WITH uses AS MATERIALIZED (
        SELECT *, row_number() OVER (ORDER BY u.location) AS nth
        FROM mpvsm_store.labelled_uses(id, key, locations) u WHERE u.around IS NOT NULL)
    SELECT u.document, u.title, u.left_context, u.match, u.right_context, u.sense_id,
           u.probability, p.x::real, p.y::real
    FROM (SELECT array_agg(mpvsm_store.unit(mpvsm_store.single(s.around, NULL)) ORDER BY s.nth),
                 array_agg(s.sense_id ORDER BY s.nth) FROM uses s) AS sample (contexts, senses),
    LATERAL (SELECT mpvsm_store.component(contexts, senses, NULL) OFFSET 0) AS first (xs),
    unnest(xs, mpvsm_store.component(contexts, senses, xs)) WITH ORDINALITY AS p (x, y, nth)
    JOIN uses u USING (nth) ORDER BY u.nth;
END $$;
COMMENT ON FUNCTION mpvsm.occurrence_map IS
'Up to n uses from all over the corpus, with their contexts projected on the plane that best shows the word''s senses. x and y have mean 0 and variance 1, and compare only within one call.';

-- A build holds a lock on each version that it fills (mpvsm_db/db/lease.py), and puts its
-- progress in its connection's name.
CREATE OR REPLACE VIEW mpvsm.builds WITH (security_invoker) AS
SELECT DISTINCT ON (l.pid, coalesce(m.name, c.name))
       m.name AS model, coalesce(c.name, source.name) AS corpus, m.method, said[2] AS step,
       (said[1]::real / 100)::real AS done, a.backend_start AS started_at, l.pid
FROM pg_catalog.pg_locks l
JOIN pg_catalog.pg_stat_activity a ON a.pid = l.pid AND a.datname = current_database()
CROSS JOIN regexp_match(a.application_name, '^mpvsm ([0-9]{1,3})% (.*)') AS said
LEFT JOIN mpvsm_store.model_versions m
  ON l.classid = x'6D70766D'::integer::oid AND l.objid = m.model_id::oid AND m.built_at IS NULL
LEFT JOIN mpvsm_store.corpus_versions source ON source.corpus_id = m.corpus_id
LEFT JOIN mpvsm_store.corpus_versions c
  ON l.classid = x'6D707663'::integer::oid AND l.objid = c.corpus_id::oid AND c.loaded_at IS NULL
WHERE l.locktype = 'advisory' AND l.mode = 'ShareLock' AND coalesce(m.name, c.name) IS NOT NULL
ORDER BY l.pid, coalesce(m.name, c.name), m.name;
COMMENT ON VIEW mpvsm.builds IS
'Loads and trainings that are running now, in any process. model is NULL while a corpus is loading. done runs from 0 to 1. started_at is NULL for another role''s build.';
