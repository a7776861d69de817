-- From a text to the probability of each of a word's prototypes.

-- Whether a form that the corpus never had is a stem with an ending. Inlined.
CREATE OR REPLACE FUNCTION mpvsm_store.has_stem(form text, stem text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN starts_with(form, stem)
   AND substr(form, length(stem) + 1) ~ '^(e*y?s|.?(e[sdr]|ing|est))$';

-- A context's words, and the places of those that stand between <b> and </b>.
CREATE OR REPLACE FUNCTION mpvsm_store.marked_words(
    context text, OUT words text[], OUT marked integer[])
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    pieces text[] COLLATE "C" := string_to_array(context COLLATE "C", '<b>');
    piece text COLLATE "C";
    token text;
    closing integer;
BEGIN
    words := mpvsm.tokenize(replace(pieces[1], '</b>', ' '));
    marked := '{}';
    FOREACH piece IN ARRAY pieces[2:] LOOP
        closing := strpos(piece, '</b>');
        -- One word is appended in place. Joining two arrays would copy both, at every mark.
        FOREACH token IN ARRAY mpvsm.tokenize(left(piece, greatest(closing - 1, 0))) LOOP
            words := array_append(words, token COLLATE "C");
            marked := marked || cardinality(words);
        END LOOP;
        FOREACH token IN ARRAY mpvsm.tokenize(replace(substr(piece, closing), '</b>', ' ')) LOOP
            words := array_append(words, token COLLATE "C");
        END LOOP;
    END LOOP;
END $$;

-- Where a term starts. A mark on any of its words chooses that use.
CREATE OR REPLACE FUNCTION mpvsm_store.find_term(
    term text, forms text[], words text[], marked integer[])
RETURNS integer LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    more integer := cardinality(string_to_array(term, ' ')) - 1;
BEGIN
    RETURN (
        SELECT r.place
        FROM (SELECT place, string_agg(word, ' ') OVER run, count(mark) OVER run
              FROM unnest(words) WITH ORDINALITY AS w (word, place)
              FULL JOIN unnest(marked) AS mark ON mark = place
              WINDOW run AS (ORDER BY place ROWS BETWEEN CURRENT ROW AND more FOLLOWING))
            AS r (place, run, marks)
        WHERE r.run = ANY (forms) OR mpvsm_store.has_stem(r.run, rtrim(term, 'ey'))
        ORDER BY r.marks > more DESC, r.marks > 0 DESC, r.run = term DESC, r.place
        LIMIT 1);
END $$;

-- A context's words, and which of them is the target (NULL if none is). `forms` are the word's
-- inflections. A term's words become one token.
CREATE OR REPLACE FUNCTION mpvsm_store.read_context(
    key text, forms text[], context text, OUT tokens text[], OUT target integer)
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    given record;
    words text[] COLLATE "C";
    marked integer[] := '{}';
    wanted text COLLATE "C" := key;
    inflections text[] COLLATE "C" := forms;
    place integer;
BEGIN
    IF strpos(context COLLATE "C", 'b>') = 0 THEN
        words := mpvsm.tokenize(context);
    ELSE
        given := mpvsm_store.marked_words(context);
        words := given.words;
        marked := given.marked;
    END IF;
    tokens := words;
    IF strpos(wanted, ' ') > 0 THEN
        target := mpvsm_store.find_term(wanted, inflections, words, marked);
        IF target IS NOT NULL THEN
            tokens := words[:target - 1] || wanted
                      || words[target + cardinality(string_to_array(wanted, ' ')):];
        END IF;
        RETURN;
    END IF;

    FOREACH place IN ARRAY marked LOOP
        IF words[place] = ANY (inflections) THEN
            target := place;
            RETURN;
        ELSIF target IS NULL AND mpvsm_store.has_stem(words[place], rtrim(wanted, 'ey')) THEN
            target := place;
        END IF;
    END LOOP;
    target := coalesce(target, array_position(words, wanted));
    IF target IS NULL THEN
        SELECT min(array_position(words, form)) INTO target FROM unnest(inflections) AS form;
    END IF;
END $$;

-- As mpvsm_db/algorithms/contexts.py builds it: the words around the target and the words next to
-- it, each summed and brought to unit length. NULL if the context has no known word.
--
-- Setting a plan up costs as much here as running it, so the sum has as few nodes as it can.
CREATE OR REPLACE FUNCTION mpvsm_store.context_vector(id integer, key text, context text)
RETURNS halfvec LANGUAGE plpgsql STABLE STRICT PARALLEL SAFE AS $$
DECLARE
    forms text[] COLLATE "C";
    weights real[];
    parsed record;
    tokens text[] COLLATE "C";
    target integer;
    topic mpvsm_store.model_versions.synonym_scale%TYPE;
    neighbours topic%TYPE;
BEGIN
    SELECT w.forms, v.distance_weights INTO forms, weights
    FROM mpvsm_store.word_of(id, key) w, mpvsm_store.model_versions v WHERE v.model_id = id;
    IF NOT FOUND OR context = '' THEN
        RETURN NULL;
    ELSIF octet_length(context) > mpvsm_store.max_text_bytes() THEN
        PERFORM mpvsm_store.refuse_long_text();
    END IF;
    parsed := mpvsm_store.read_context(key, forms, context);
    tokens := parsed.tokens;
    target := parsed.target;
    IF target IS NOT NULL THEN
        tokens := tokens[target - cardinality(weights) : target + cardinality(weights)];
        target := least(target, cardinality(weights) + 1);
    END IF;

    -- The four neighbours come first, each with its step. For the window after them, that is NULL.
    -- A sparse model weights every distance alike.
    tokens := ARRAY[tokens[target - 2], tokens[target - 1], tokens[target + 1], tokens[target + 2]]
              || tokens;
    SELECT mpvsm_store.total(coalesce(
               mpvsm_store.shrunk(c.vector, coalesce(weights[abs(t.distance)], 1)),
               mpvsm_store.single(NULL, c.sparse))) FILTER (WHERE t.step IS NULL),
           mpvsm_store.total(mpvsm_store.single(c.vector, NULL)) FILTER (WHERE t.step IS NOT NULL)
    INTO topic, neighbours
    FROM (SELECT unnest(tokens), unnest('{-2, -1, 1, 2}'::integer[]),
                 generate_series(-3 - target, cardinality(tokens) - 4 - target))
        AS t (token, step, distance),
    LATERAL (SELECT c.vector, c.sparse FROM mpvsm_store.context_words c
             WHERE c.model_id = id AND c.word = t.token AND c."offset" = coalesce(t.step, 0)
             OFFSET 0) c
    WHERE t.token <> ALL (forms);
    topic := mpvsm_store.unit(topic);
    neighbours := mpvsm_store.unit(neighbours);
    RETURN mpvsm_store.half(mpvsm_store.plus(topic, neighbours));
END $$;

-- The chance that a context says nothing, which calibrates a dense model's probabilities.
CREATE OR REPLACE FUNCTION mpvsm_store.doubt() RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN 0.12;

-- The movMF posterior over a word's prototypes given a context's vector, their shares if that is
-- NULL, and uniform if there was no context at all. With a `sense`, over that sense's prototypes
-- alone. Inlined, so callers pay only for the columns that they use.
--
-- `blend` is the gentler weighting that the model's best measures use. It leaves out the shares,
-- which reflect what the corpus happens to be about, and mostly trusts a context to pick the sense
-- rather than the prototype within it.
--
-- A hidden prototype keeps its part of the probability, and is not returned. One that was added from
-- examples has a bias, and its evidence is against the best of the trained ones.
CREATE OR REPLACE FUNCTION mpvsm_store.posterior(
    id integer, key text, uniform boolean, around halfvec, sense bigint)
RETURNS TABLE (
    prototype_id bigint, sense_id bigint, probability float8, blend float8, fit float8,
    dense halfvec, sparse sparsevec, candidate_scores vector)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT prototype_id, sense_id, probability, blend, fit, dense, sparse, candidate_scores
    FROM (
        SELECT prototype_id, sense_id, fit, dense, sparse, candidate_scores, hidden,
               (1 - doubt) * odds / sum(odds) OVER () + doubt * share / sum(share) OVER ()
                   AS probability,
               (0.4 * gentle + 0.6 * avg(gentle) OVER (PARTITION BY sense_id))
                   / sum(gentle) FILTER (WHERE hidden IS NOT TRUE) OVER () AS blend
        FROM (
            SELECT prototype_id, sense_id, fit, dense, sparse, candidate_scores, hidden, share, doubt,
                   CASE WHEN uniform THEN 1 ELSE coalesce(prior * exp(evidence), share) END AS odds,
                   CASE WHEN uniform THEN 1 ELSE coalesce(exp(0.6 * evidence), share) END AS gentle
            FROM (
                -- The floor keeps later products from underflowing, which PostgreSQL makes an error.
                SELECT *, float8larger(-25, coalesce(
                              float8smaller(25, concentration * fit + bias),
                              concentration * fit
                                  - max(concentration * fit) FILTER (WHERE bias IS NULL) OVER ()))
                              AS evidence
                -- Windows copy their rows, so these are kept narrow. OFFSET leaves the centroids here.
                FROM (SELECT prototype_id, sense_id, dense, sparse, candidate_scores, hidden, share,
                             concentration, bias, coalesce(prior, share) AS prior,
                             CASE WHEN uniform OR centroid IS NULL THEN 0
                                  ELSE mpvsm_store.doubt() END AS doubt,
                             mpvsm_store.dot(mpvsm_store.half(
                                 centroid, coalesce(sparse_centroid, sparse)), around) AS fit
                      FROM mpvsm_store.prototypes
                      WHERE model_id = id AND word = key COLLATE "C"
                        AND (sense IS NULL OR sense_id = sense)
                        AND (hidden IS NOT TRUE OR around IS NOT NULL AND NOT uniform)
                      OFFSET 0) AS fitted
            ) AS compared
        ) AS weighed
    ) AS shared
    WHERE hidden IS NOT TRUE
$$;

-- The paper's d(c, w, k): probabilities, uniform without a context, or on a model that asks for
-- them, the raw cosines over K. On a SaSA model, a context leaves only the likeliest senses.
CREATE OR REPLACE FUNCTION mpvsm_store.paper_weights(id integer, key text, context text, sense bigint)
RETURNS TABLE (weight float8, likeliest boolean, dense halfvec, sparse sparsevec)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10 AS $$
DECLARE
    around mpvsm_store.words.vector%TYPE := mpvsm_store.context_vector(id, key, context);
    raw boolean;
    top integer;
BEGIN
    SELECT v.cosine_weights, CASE WHEN context IS NOT NULL THEN v.top_senses END INTO raw, top
    FROM mpvsm_store.model_versions v WHERE v.model_id = id;
    RETURN QUERY
    SELECT w.weight, w.weight = max(w.weight) OVER (), w.dense, w.sparse
    FROM (
        SELECT CASE WHEN raw AND p.fit IS NOT NULL THEN p.fit / count(*) OVER ()
                    ELSE p.probability / sum(p.probability) OVER () END AS weight,
               p.dense, p.sparse
        FROM (SELECT p.probability, p.fit, p.dense, p.sparse
              FROM mpvsm_store.posterior(id, key, context IS NULL, around, sense) p
              ORDER BY p.probability DESC, p.prototype_id LIMIT top) p
    ) w;
END $$;

-- A word's prototypes under those weights. AvgSimC is the product of two of these, so it costs K
-- and not K squared.
CREATE OR REPLACE FUNCTION mpvsm_store.paper_mean(id integer, key text, context text, sense bigint)
RETURNS vector LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN (SELECT mpvsm_store.total(mpvsm_store.scaled(p.dense, p.sparse, p.weight))
            FROM mpvsm_store.paper_weights(id, key, context, sense) p);
END $$;

-- A word's prototypes, blended for a context's vector; and the same for a context.
CREATE OR REPLACE FUNCTION mpvsm_store.blend(
    id integer, key text, uniform boolean, around halfvec, sense bigint)
RETURNS vector LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN (SELECT mpvsm_store.total(mpvsm_store.scaled(p.dense, p.sparse, p.blend))
            FROM mpvsm_store.posterior(id, key, uniform, around, sense) p);
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.meaning(id integer, key text, context text, sense bigint)
RETURNS vector LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT mpvsm_store.blend(
        id, key, context IS NULL, mpvsm_store.context_vector(id, key, context), sense)
$$;

CREATE OR REPLACE FUNCTION mpvsm.disambiguate(word text, context text, model text DEFAULT NULL)
RETURNS TABLE (sense_id bigint, label text, probability real)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 3
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    id integer := mpvsm_store.model_id(model);
    key text := mpvsm_store.key(word);
    around mpvsm_store.words.vector%TYPE := mpvsm_store.context_vector(id, key, context);
BEGIN
    RETURN QUERY
    SELECT p.sense_id,
           (SELECT s.label FROM mpvsm_store.senses s WHERE s.model_id = id AND s.sense_id = p.sense_id),
           mpvsm_store.score(sum(p.probability))
    FROM mpvsm_store.posterior(id, key, false, around, NULL) p
    GROUP BY p.sense_id ORDER BY 3 DESC, 1;
END $$;
COMMENT ON FUNCTION mpvsm.disambiguate IS
'The probability of each of a word''s senses in a context, likeliest first. A context with no known word gives the senses'' shares.';

CREATE OR REPLACE FUNCTION mpvsm.prototype_probabilities(
    word text, context text, model text DEFAULT NULL)
RETURNS TABLE (prototype_id bigint, sense_id bigint, probability real)
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 10
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    id integer := mpvsm_store.model_id(model);
    key text := mpvsm_store.key(word);
    around mpvsm_store.words.vector%TYPE := mpvsm_store.context_vector(id, key, context);
BEGIN
    RETURN QUERY
    SELECT p.prototype_id, p.sense_id, (p.probability / sum(p.probability) OVER ())::real
    FROM mpvsm_store.posterior(id, key, context IS NULL, around, NULL) p ORDER BY 1;
END $$;
COMMENT ON FUNCTION mpvsm.prototype_probabilities IS
'The probability of each of a word''s prototypes in a context, by which avg_sim_c weights them. Uniform when the context is NULL.';
