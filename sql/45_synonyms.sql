-- Ranking the vocabulary against a word. Ordinary requests for near-synonyms are answered from
-- candidates that the build scored ahead (mpvsm_db/algorithms/synonyms.py); all others scan.

-- The model's own ranking: the commonest words, one form of each. Only a request for more words
-- than that reaches the rest, which come last and never score above a word before them.
-- `lowering` is the word whose setbacks apply (mpvsm_db/algorithms/setbacks.py), if any.
CREATE OR REPLACE FUNCTION mpvsm_store.scan(
    id integer, own_family integer, plain halfvec, concepts sparsevec, n integer, lowering text)
RETURNS TABLE (word text, score float8) LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    pool integer := (SELECT v.candidates FROM mpvsm_store.model_versions v WHERE v.model_id = id);
    -- Only a term's list draws on terms, whose ids and families come after all single words'.
    terms integer := coalesce((SELECT v.first_term FROM mpvsm_store.model_versions v
                               WHERE v.model_id = id AND v.first_term <= own_family), 2147483647);
    -- Sorting a few times n is much cheaper than sorting everything, and nearly always enough.
    few integer := least(4 * n::bigint + 20, pool);
    words text[];
    scores float8[];
    lowered integer[];
    losses real[];
BEGIN
    SELECT w.set_back, w.setbacks INTO lowered, losses FROM mpvsm_store.word_of(id, lowering) w;
    FOR attempt IN 1..2 LOOP
        SELECT array_agg(r.word), array_agg(r.score) INTO words, scores FROM (
            SELECT t.word, min(t.score) OVER (ORDER BY t.spare, t.score DESC, t.word_id) AS score
            FROM (
                SELECT s.*, s.rare OR row_number() OVER (
                    PARTITION BY s.family ORDER BY s.rare, s.score DESC, s.word_id) > 1 AS spare
                FROM (
                    SELECT w.word, w.word_id, w.family, w.word_id >= pool AND w.word_id < terms AS rare,
                           mpvsm_store.match(coalesce(w.as_synonym, w.vector), w.sparse_as_synonym,
                                             plain, scan.concepts) + w.prior
                               - coalesce(losses[array_position(lowered, w.family)], 0) AS score
                    FROM (SELECT * FROM mpvsm_store.words
                          WHERE word_id < CASE attempt WHEN 1 THEN pool ELSE terms END
                          UNION ALL
                          SELECT * FROM mpvsm_store.words
                          WHERE terms < 2147483647 AND word_id >= terms) w
                    WHERE w.model_id = id AND w.family <> own_family
                    ORDER BY 5 DESC LIMIT CASE attempt WHEN 1 THEN few END
                ) s
            ) t
            WHERE attempt = 2 OR NOT t.spare
            ORDER BY t.spare, t.score DESC, t.word_id LIMIT n
        ) r;
        EXIT WHEN coalesce(cardinality(words), 0) = n;
    END LOOP;
    RETURN QUERY SELECT * FROM unnest(words, scores);
END $$;

-- Reisinger and Mooney's rankings (section 4.3), exact over the whole vocabulary.
CREATE OR REPLACE FUNCTION mpvsm_store.scan_by_measure(
    id integer, key text, own_family integer, context text, sense bigint, measure text, n integer)
RETURNS TABLE (word text, score float8) LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    used_context text := CASE WHEN measure IN ('avg_sim_c', 'max_sim_c') THEN context END;
    query record;
BEGIN
    IF measure IN ('avg_sim', 'avg_sim_c') THEN
        query := mpvsm_store.query_vector(id, key, used_context, sense, true, NULL);
        RETURN QUERY
        SELECT w.word,
               mpvsm_store.match(w.vector, w.sparse, query.plain, query.concepts) * w.mean_length
        FROM mpvsm_store.words w WHERE w.model_id = id AND w.family <> own_family
        ORDER BY 2 DESC, w.word_id LIMIT n;
    ELSE
        -- As a subquery, so that the table is read once however many prototypes the word has.
        RETURN QUERY
        WITH own AS MATERIALIZED (
            SELECT p.dense, p.sparse FROM mpvsm_store.paper_weights(id, key, used_context, sense) p
            WHERE p.likeliest)
        SELECT other.word, max((SELECT max(coalesce(mpvsm_store.dot(other.dense, own.dense),
                                                    mpvsm_store.dot(other.sparse, own.sparse)))
                                FROM own))
        FROM mpvsm_store.prototypes other
        WHERE other.model_id = id AND other.hidden IS NOT TRUE
          AND other.word <> ALL ((SELECT w.forms FROM mpvsm_store.word_of(id, key) w)::text[])
        GROUP BY other.word ORDER BY 2 DESC, 1 LIMIT n;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.neighbours(
    id integer, related boolean, asked text, n integer, context text, sense bigint, measure text,
    guess boolean)
RETURNS TABLE (rank integer, word text, score real, sense_id bigint, guessed boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    key text := mpvsm_store.key(asked);
    own_family integer := (SELECT w.family FROM mpvsm_store.word_of(id, key) w);
    scale mpvsm_store.model_versions.synonym_scale%TYPE;
    around mpvsm_store.words.vector%TYPE;
    query record;
    chosen bigint := sense;
    words text[];
    scores float8[];
BEGIN
    PERFORM mpvsm_store.check_row_count(n);
    IF measure NOT IN ('avg_sim', 'max_sim', 'avg_sim_c', 'max_sim_c') THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('There is no measure named %L.', measure),
            HINT = 'Use avg_sim, max_sim, avg_sim_c or max_sim_c, or NULL for the model''s best.';
    END IF;
    IF own_family IS NULL THEN
        IF guess THEN
            key := (mpvsm_store.spellings(id, key))[1];
            -- ***= makes the rest of a pattern literal.
            context := regexp_replace(context COLLATE "C", '***=' || left(btrim(asked), 64), key, 'gi');
            RETURN QUERY
            SELECT r.rank, r.word, r.score, r.sense_id, true
            FROM mpvsm_store.neighbours(id, true, key, n, context, sense, measure, false) r
            WHERE related
            UNION ALL
            SELECT r.rank, r.synonym, r.score, r.sense_id, true
            FROM mpvsm_store.learnt_synonyms(id, key, n, context, sense, measure, false) r
            WHERE NOT related;
        END IF;
        RETURN;
    END IF;

    SELECT CASE WHEN related THEN v.related_scale ELSE v.synonym_scale END INTO scale
    FROM mpvsm_store.model_versions v WHERE v.model_id = id;
    query := mpvsm_store.query_vector(id, key, context, sense, false, scale);
    IF query.plain IS NULL AND query.concepts IS NULL THEN  -- the sense is another word's
        RETURN;
    ELSIF measure IS NULL THEN
        SELECT array_agg(s.word), array_agg(s.score) INTO words, scores
        FROM mpvsm_store.scan(id, own_family, query.plain, query.concepts, n,
                              CASE WHEN NOT related THEN key END) s;
    ELSE
        SELECT array_agg(s.word), array_agg(s.score) INTO words, scores
        FROM mpvsm_store.scan_by_measure(id, key, own_family, context, sense, measure, n) s;
    END IF;
    IF context IS NOT NULL THEN
        around := mpvsm_store.context_vector(id, key, context);
        SELECT p.sense_id INTO chosen FROM mpvsm_store.posterior(id, key, false, around, sense) p
        GROUP BY p.sense_id ORDER BY sum(p.probability) DESC, 1 LIMIT 1;
    END IF;

    RETURN QUERY
    WITH own AS MATERIALIZED (
        SELECT s.sense_id, q.plain, q.concepts
        FROM mpvsm_store.senses_of(id, key) s,
             mpvsm_store.query_vector(id, key, NULL, s.sense_id, false, scale) q)
    SELECT r.place::integer, r.word, mpvsm_store.score(r.score),
           coalesce(chosen, (SELECT own.sense_id FROM own, mpvsm_store.word_of(id, r.word) w
                             ORDER BY mpvsm_store.match(
                                 coalesce(w.as_synonym, w.vector), w.sparse_as_synonym,
                                 own.plain, own.concepts) DESC, 1 LIMIT 1)),
           false
    FROM unnest(words, scores) WITH ORDINALITY AS r (word, score, place);
END $$;

-- Near-synonyms as the model has them, before anyone's decisions.
CREATE OR REPLACE FUNCTION mpvsm_store.learnt_synonyms(
    id integer, word text, n integer, context text, sense bigint, measure text, guess boolean)
RETURNS TABLE (rank integer, synonym text, score real, sense_id bigint, guessed boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    key text COLLATE "C" := mpvsm_store.key(word);
    candidates text[];
    scores real[];
    senses bigint[];
    around mpvsm_store.words.vector%TYPE;
    place integer;
BEGIN
    SELECT c.candidates, c.scores, c.sense_ids INTO candidates, scores, senses
    FROM mpvsm_store.synonym_candidates c WHERE c.model_id = id AND c.word = key;
    IF (measure IS NULL AND n BETWEEN 0 AND cardinality(scores)) IS NOT TRUE THEN
        RETURN QUERY
        SELECT * FROM mpvsm_store.neighbours(id, false, word, n, context, sense, measure, guess);
    ELSIF context IS NULL AND sense IS NULL THEN
        RETURN QUERY
        SELECT i, candidates[i], scores[i], senses[i], false FROM generate_series(1, n) AS i;
    ELSE
        around := mpvsm_store.context_vector(id, key, context);
        -- A word's only prototype has no scores of its own.
        SELECT coalesce(mpvsm_store.total(s.mixed)::real[], scores),
               (array_agg(s.sense_id ORDER BY s.probability DESC, s.sense_id))[1]
        INTO scores, sense_id
        FROM (SELECT p.sense_id, sum(p.probability) AS probability,
                     mpvsm_store.total(mpvsm_store.scaled(p.candidate_scores, p.blend)) AS mixed
              FROM mpvsm_store.posterior(id, key, context IS NULL, around, sense) p
              GROUP BY p.sense_id) s;
        IF sense_id IS NULL THEN  -- the sense is another word's
            RETURN;
        END IF;
        rank := 0;
        guessed := false;
        FOR score, place IN
            SELECT unnest(scores), generate_series(1, cardinality(scores)) ORDER BY 1 DESC, 2 LIMIT n
        LOOP
            rank := rank + 1;
            synonym := candidates[place];
            RETURN NEXT;
        END LOOP;
    END IF;
END $$;

-- Those, less the blocked and after the approved. `key` is the word that is answered for. A measure's
-- ranking stays exact, so there an approval moves nothing.
CREATE OR REPLACE FUNCTION mpvsm_store.curated_synonyms(
    id integer, key text, word text, n integer, context text, sense bigint, measure text,
    guess boolean)
RETURNS TABLE (rank integer, synonym text, score real, sense_id bigint, guessed boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    most_lost integer := (SELECT sum(cardinality(mpvsm_store.forms_of(id, e.synonym)))
                          FROM mpvsm_store.decisions_on(id, key) e);
    enough integer := least(mpvsm_store.check_row_count(n) + most_lost, mpvsm_store.max_row_count());
    stored integer := (SELECT v.stored_synonyms FROM mpvsm_store.model_versions v WHERE v.model_id = id);
    depth integer;
    synonyms text[];
    scores real[];
    senses bigint[];
BEGIN
    -- The stored list nearly always has enough to spare, and saves a scan.
    FOREACH depth IN ARRAY ARRAY[CASE WHEN n <= stored THEN least(stored, enough) ELSE enough END, enough]
    LOOP
        WITH learnt AS MATERIALIZED (
            SELECT * FROM mpvsm_store.learnt_synonyms(id, word, depth, context, sense, measure, guess)),
        verdicts AS MATERIALIZED (
            SELECT s.sense_id, s.rank, v.* FROM mpvsm_store.senses_of(id, key) s,
                   mpvsm_store.verdicts(id, key, s.sense_id) v
            WHERE context IS NULL AND sense IS NULL
               OR s.sense_id = (SELECT l.sense_id FROM learnt l LIMIT 1)),
        approved AS (
            SELECT DISTINCT ON (1) a.synonym COLLATE "C" AS synonym, v.sense_id, v.rank, a.place
            FROM verdicts v, unnest(v.approved) WITH ORDINALITY AS a (synonym, place)
            WHERE measure IS NULL ORDER BY 1, v.rank)
        SELECT array_agg(r.synonym), array_agg(r.score), array_agg(r.sense_id)
        INTO synonyms, scores, senses
        FROM (
            SELECT a.synonym, 1::real AS score, a.sense_id, 0 AS part, a.rank, a.place FROM approved a
            UNION ALL
            SELECT l.synonym COLLATE "C", l.score, l.sense_id, 1, l.rank, 0
            FROM learnt l LEFT JOIN verdicts v ON v.sense_id = l.sense_id
            WHERE l.synonym COLLATE "C" NOT IN (SELECT a.synonym FROM approved a)
              AND (l.synonym COLLATE "C" = ANY (
                  CASE WHEN measure IS NULL THEN v.withheld ELSE v.blocked END)) IS NOT TRUE
            ORDER BY 4, 5, 6 LIMIT n) r;
        EXIT WHEN coalesce(cardinality(synonyms), 0) = n OR depth = enough;
    END LOOP;
    RETURN QUERY
    SELECT i, synonyms[i], scores[i], senses[i], key COLLATE "C" <> mpvsm_store.key(word COLLATE "C")
    FROM generate_subscripts(synonyms, 1) AS i;
END $$;

CREATE OR REPLACE FUNCTION mpvsm.near_synonyms(
    word text, n integer DEFAULT 10, context text DEFAULT NULL, sense bigint DEFAULT NULL,
    measure text DEFAULT NULL, guess boolean DEFAULT false, model text DEFAULT NULL)
RETURNS TABLE (rank integer, synonym text, score real, sense_id bigint, guessed boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    id integer := mpvsm_store.model_id(model);
    key text COLLATE "C" := mpvsm_store.key(word);
    candidates text[];
    scores real[];
    senses bigint[];
    any_decisions boolean;
BEGIN
    -- The commonest request is answered here, from one statement.
    IF context IS NULL AND sense IS NULL AND measure IS NULL THEN
        SELECT c.candidates, c.scores, c.sense_ids, EXISTS (SELECT FROM mpvsm_store.synonym_edits)
        INTO candidates, scores, senses, any_decisions
        FROM mpvsm_store.synonym_candidates c WHERE c.model_id = id AND c.word = key;
    END IF;
    IF any_decisions IS NULL THEN
        any_decisions := EXISTS (SELECT FROM mpvsm_store.synonym_edits);
    END IF;
    IF any_decisions THEN
        IF guess AND NOT EXISTS (SELECT FROM mpvsm_store.word_of(id, key)) THEN
            key := (mpvsm_store.spellings(id, key))[1];
        END IF;
        IF EXISTS (SELECT FROM mpvsm_store.decisions_on(id, key)) THEN
            RETURN QUERY SELECT * FROM mpvsm_store.curated_synonyms(
                id, key, word, n, context, sense, measure, guess);
            RETURN;
        END IF;
    END IF;
    IF n BETWEEN 0 AND cardinality(scores) THEN
        guessed := false;
        FOR i IN 1..n LOOP
            rank := i;
            synonym := candidates[i];
            score := scores[i];
            sense_id := senses[i];
            RETURN NEXT;
        END LOOP;
    ELSE
        RETURN QUERY
        SELECT * FROM mpvsm_store.learnt_synonyms(id, word, n, context, sense, measure, guess);
    END IF;
END $$;
COMMENT ON FUNCTION mpvsm.near_synonyms IS
'Words that could stand in a word''s place, best first, without its own inflections. Approved synonyms come first and blocked ones are left out. A context or a sense narrows them to that use. sense_id is the sense asked for, else the likeliest in the context, else the one that the synonym is closest to. A measure (avg_sim, max_sim, avg_sim_c or max_sim_c) ranks the whole vocabulary by it. With guess, an unknown word is answered as the known word that it misspells, inflects, derives from or ends in.';

CREATE OR REPLACE FUNCTION mpvsm.related_words(
    word text, n integer DEFAULT 10, context text DEFAULT NULL, sense bigint DEFAULT NULL,
    measure text DEFAULT NULL, guess boolean DEFAULT false, model text DEFAULT NULL)
RETURNS TABLE (rank integer, related text, score real, sense_id bigint, guessed boolean)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    id integer := mpvsm_store.model_id(model);
BEGIN
    RETURN QUERY
    SELECT * FROM mpvsm_store.neighbours(id, true, word, n, context, sense, measure, guess);
END $$;
COMMENT ON FUNCTION mpvsm.related_words IS
'Words of the same topic, best first. The arguments are those of near_synonyms.';
