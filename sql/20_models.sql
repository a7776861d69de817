-- Finding a model, and a word in it.
--
-- Public functions set plan_cache_mode because tables are partitioned by version: left alone, the
-- planner would plan every call afresh to prune them, which costs more than the call. They set jit
-- because a plan's estimate covers every version, and would invite compiling on each call.

CREATE OR REPLACE FUNCTION mpvsm_store.model_id(model text) RETURNS integer
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    wanted text COLLATE "default" :=
        coalesce(model, nullif(current_setting('mpvsm.model', true), ''));
    id integer;
    names text;
BEGIN
    SELECT n.model_id INTO id FROM mpvsm_store.model_names n
    WHERE coalesce(n.name = wanted, n.is_default);
    IF FOUND THEN
        RETURN id;
    END IF;

    SELECT string_agg(n.name, ', ' ORDER BY n.name) INTO names FROM mpvsm_store.model_names n;
    RAISE undefined_object USING
        MESSAGE = coalesce('There is no model named ' || quote_literal(left(wanted, 200)) || '.',
                           'There is no default model.'),
        HINT = CASE
            WHEN names IS NULL THEN 'Build one with `mpvsm build`, or try `mpvsm demo`.'
            WHEN wanted IS NULL THEN 'Choose one with `mpvsm models default`: ' || names || '.'
            ELSE 'The models are: ' || names || '.' END;
END $$;

-- These three are inlined into their callers. A sense's examples count as text, so senses_of leaves
-- them to located_senses_of.

CREATE OR REPLACE FUNCTION mpvsm_store.word_of(id integer, key text)
RETURNS SETOF mpvsm_store.words LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM mpvsm_store.words WHERE model_id = id AND word = key COLLATE "C"
$$;

CREATE OR REPLACE FUNCTION mpvsm_store.senses_of(id integer, key text)
RETURNS SETOF mpvsm_store.senses LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT sense_id, occurrences, model_id, rank, share, word, label, concept, keywords, synonyms,
           synonym_scores, features, NULL::bigint[]
    FROM mpvsm_store.senses WHERE model_id = id AND word = key COLLATE "C"
$$;

CREATE OR REPLACE FUNCTION mpvsm_store.prototypes_of(id integer, key text)
RETURNS SETOF mpvsm_store.prototypes LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM mpvsm_store.prototypes
    WHERE model_id = id AND word = key COLLATE "C" AND hidden IS NOT TRUE
$$;

CREATE OR REPLACE FUNCTION mpvsm_store.check_row_count(n integer) RETURNS integer
LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
BEGIN
    IF n IS NULL OR n < 0 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('n can''t be %s.', coalesce(n::text, 'NULL')),
            HINT = 'Give the number of rows that you want.';
    ELSIF n > mpvsm_store.max_row_count() THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('n can''t be over %s, the limit for one call.',
                             to_char(mpvsm_store.max_row_count(), 'FM999,999,999')),
            HINT = 'Ask for fewer. mpvsm.words has every word, and mpvsm.occurrences every use of one.';
    END IF;
    RETURN n;
END $$;
