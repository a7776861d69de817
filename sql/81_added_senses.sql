-- A sense from a few examples: one prototype, which draws the contexts that differ from the word's
-- usual ones in the way that the examples do.

-- Up to 200 of a word's uses, evenly spaced.
CREATE OR REPLACE FUNCTION mpvsm_store.sampled_uses(id integer, key text)
RETURNS TABLE (location bigint, passage text, around halfvec) LANGUAGE plpgsql STABLE AS $$
DECLARE
    corpus integer := mpvsm_store.corpus_id(id);
    size bigint := (SELECT count(*) FROM mpvsm_store.locations(corpus, key));
BEGIN
    RETURN QUERY
    SELECT l.location, u.marked_passage, mpvsm_store.context_vector(id, key, u.marked_passage)
    FROM (SELECT n.location FROM (SELECT a.location, row_number() OVER () AS nth
                                  FROM mpvsm_store.locations(corpus, key) a) n
          WHERE n.nth * 200 % size < 200 OFFSET 0) l,
         mpvsm_store.use_at(corpus, l.location) u;
END $$;

-- A dense context has two parts: the words around the target, and its neighbours. This scales each
-- by how much the word's trained centroids rely on it. NULL on a sparse model.
CREATE OR REPLACE FUNCTION mpvsm_store.part_scale(id integer, key text)
RETURNS vector LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT array_agg(power(d.reliance, 0.25)::real ORDER BY place) FROM (
            SELECT place, sum(weights.square) OVER (PARTITION BY layout.is_around)
                          / nullif(sum(weights.square) OVER (), 0) AS reliance
            FROM (SELECT x.place, bool_or(x.value <> 0) AS is_around
                  FROM (SELECT c.vector FROM mpvsm_store.context_words c
                        WHERE c.model_id = id AND c."offset" = 0 LIMIT 20) c,
                       unnest(c.vector::real[]) WITH ORDINALITY AS x (value, place)
                  GROUP BY 1) layout
            JOIN (SELECT x.place, sum(x.value::float8 ^ 2) AS square
                  FROM mpvsm_store.prototypes_of(id, key) p,
                       unnest(p.centroid::real[]) WITH ORDINALITY AS x (value, place)
                  WHERE p.bias IS NULL GROUP BY 1) weights USING (place)) d
        WHERE d.reliance IS NOT NULL);
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.all_scaled(contexts halfvec[], scale vector)
RETURNS halfvec[] LANGUAGE sql IMMUTABLE AS $$
    SELECT array_agg(mpvsm_store.half(mpvsm_store.times(mpvsm_store.single(c, NULL), scale)))
    FROM unnest(contexts) c
$$;

-- The centroid is what the examples' contexts hold beyond the word's mean context, so an ordinary
-- use scores about 0 against it. The odds are even at a threshold between that and what a new
-- example would score. All NULL if the examples hold nothing more.
CREATE OR REPLACE FUNCTION mpvsm_store.fit_examples(
    examples halfvec[], uses halfvec[], OUT centroid vector, OUT concentration real, OUT bias real)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    usual centroid%TYPE := (
        SELECT mpvsm_store.unit(mpvsm_store.total(mpvsm_store.single(u, NULL))) FROM unnest(uses) u);
    n integer := cardinality(examples);
    direction centroid%TYPE;
    mean_square float8;
    context_length float8;
    own float8;
    held_out float8;
    weakest float8;
    ordinary float8;
    threshold float8;
BEGIN
    SELECT mpvsm_store.scaled(mpvsm_store.total(r.rest), 1.0 / n),
           avg(mpvsm_store.dot(r.rest, r.rest)), max(sqrt(mpvsm_store.dot(e, e)))
    INTO direction, mean_square, context_length
    FROM unnest(examples) e,
    LATERAL (SELECT mpvsm_store.total(part) FROM (VALUES
                 (mpvsm_store.single(e, NULL)),
                 (mpvsm_store.scaled(
                     usual, -coalesce(mpvsm_store.dot(mpvsm_store.single(e, NULL), usual), 0)))
             ) AS parts (part)) AS r (rest);
    own := mpvsm_store.dot(direction, direction);
    IF own < 1e-4 THEN
        RETURN;
    END IF;
    -- An example's score is swollen by its own part in the centroid.
    held_out := (n * own - mean_square) / nullif(n - 1, 0);
    SELECT min(mpvsm_store.dot(mpvsm_store.single(e, NULL), direction)) INTO weakest
    FROM unnest(examples) e;
    SELECT percentile_cont(0.99) WITHIN GROUP (
               ORDER BY mpvsm_store.dot(mpvsm_store.single(u, NULL), direction)) INTO ordinary
    FROM unnest(uses) u;
    -- Above the corpus's own uses, unless they score like the examples: those are of this sense.
    -- Some of any gap is kept clear, for short contexts that share only the examples' phrasing.
    threshold := greatest(ordinary, ordinary + 0.35 * (held_out - ordinary));
    threshold := greatest(0.5 * held_out, least(threshold, 0.75 * greatest(held_out, 0.4 * own)));
    threshold := greatest(least(threshold, 0.75 * weakest), 0.05 * own);

    bias := -8;
    centroid := mpvsm_store.scaled(direction, 1 / (sqrt(own) * context_length));
    concentration := -bias / threshold * sqrt(own) * context_length;
END $$;

-- The words near the target that are both frequent in some contexts and distinctive, best first.
CREATE OR REPLACE FUNCTION mpvsm_store.context_keywords(id integer, key text, contexts text[])
RETURNS text[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    forms text[] COLLATE "C" := (SELECT w.forms FROM mpvsm_store.word_of(id, key) w);
    corpus integer;
    corpus_size float8;
    width integer;
BEGIN
    SELECT c.corpus_id, c.occurrences, cardinality(v.distance_weights) INTO corpus, corpus_size, width
    FROM mpvsm_store.model_versions v JOIN mpvsm_store.corpus_versions c USING (corpus_id)
    WHERE v.model_id = id;
    RETURN ARRAY(
        SELECT t.token
        FROM (SELECT token COLLATE "C", count(*), count(DISTINCT given.nth), sum(count(*)) OVER ()
              FROM unnest(contexts) WITH ORDINALITY AS given (context, nth),
                   mpvsm_store.read_context(key, forms, given.context) r,
                   unnest(r.tokens[greatest(1, r.target - width) : r.target + width]) AS token
              GROUP BY 1) AS t (token, uses, spread, total),
        LATERAL (SELECT ln(t.uses / t.total * corpus_size / sum(o.occurrences))
                 FROM mpvsm_store.occurrences o
                 WHERE o.corpus_id = corpus AND o.word = t.token) AS p (information)
        WHERE t.token <> ALL (forms || string_to_array(key, ' ')) AND t.token !~ '^([0-9]|[a-z]$)'
          AND EXISTS (SELECT FROM mpvsm_store.context_words c
                      WHERE c.model_id = id AND c.word = t.token AND c."offset" = 0)
        -- The cap stops one sighting of a rare word from beating several of a commoner one.
        ORDER BY float8smaller(p.information, 4) * sqrt(t.spread) DESC NULLS LAST,
                 p.information DESC, t.token LIMIT 50);
END $$;

-- What an added sense means: the prototype nearest to its examples, drawn toward its keywords.
CREATE OR REPLACE FUNCTION mpvsm_store.drawn_toward(
    id integer, nearest mpvsm_store.prototypes, keywords text[])
RETURNS mpvsm_store.prototypes LANGUAGE plpgsql STABLE AS $$
DECLARE
    leaning CONSTANT float8 := 0.5;
    drawn mpvsm_store.prototypes := nearest;
BEGIN
    IF nearest.dense IS NOT NULL THEN
        SELECT mpvsm_store.unit(mpvsm_store.total(part)) INTO drawn.dense FROM (
            SELECT mpvsm_store.scaled(nearest.dense, NULL, leaning)
            UNION ALL
            SELECT mpvsm_store.unit(mpvsm_store.total(mpvsm_store.single(w.vector, NULL)))
            FROM unnest(keywords) k, mpvsm_store.word_of(id, k) w) AS parts (part);
        RETURN drawn;
    END IF;
    SELECT coalesce(mpvsm_store.in_memory(mpvsm_store.sparse_sum(array_agg(part), array_agg(weight))),
                    nearest.sparse)
    INTO drawn.sparse FROM (
        SELECT nearest.sparse, leaning
        UNION ALL
        SELECT mpvsm_store.in_memory(mpvsm_store.sparse_sum(
                   array_agg(w.sparse_as_synonym), array_agg(1::float8))), 1
        FROM unnest(keywords) k, mpvsm_store.word_of(id, k) w) AS parts (part, weight);
    IF cardinality(nearest.relevances) > 0 THEN
        SELECT array_agg(e.index ORDER BY e.index), array_agg(e.relevance ORDER BY e.index)
        INTO drawn.concept_ids, drawn.relevances
        FROM (SELECT index, value / max(value) OVER () * (SELECT max(r) FROM unnest(nearest.relevances) r)
              FROM mpvsm_store.entries(drawn.sparse)
              ORDER BY value DESC, index LIMIT cardinality(nearest.relevances)) AS e (index, relevance);
    END IF;
    RETURN drawn;
END $$;

-- Returns why the sense can't be added, or NULL once it has been.
CREATE OR REPLACE FUNCTION mpvsm_store.add_rows(
    id integer, key text, sense bigint, label text, examples text[])
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    word_count bigint := (SELECT w.occurrences FROM mpvsm_store.word_of(id, key) w);
    scale mpvsm_store.model_versions.synonym_scale%TYPE := mpvsm_store.part_scale(id, key);
    given record;
    sample record;
    fitted record;
    added mpvsm_store.prototypes;
    won bigint[];
    passages text[];
    keywords text[];
BEGIN
    SELECT array_agg(around) AS contexts INTO given
    FROM unnest(examples) e, mpvsm_store.context_vector(id, key, e) AS around WHERE around IS NOT NULL;
    IF given.contexts IS NULL THEN
        RETURN 'The model knows no other word of the examples.';
    -- As for a tag, one word is too little: a sense made of it could take any other's uses.
    ELSIF (SELECT count(*) < 2
           FROM mpvsm_store.model_versions v,
                unnest(mpvsm_store.context_keywords(id, key, examples)) AS known
           WHERE v.model_id = id AND (known = ANY (v.function_words)) IS NOT TRUE) THEN
        RETURN 'The model knows fewer than two telling words of the examples.';
    END IF;
    SELECT array_agg(u.location) AS locations, array_agg(u.passage) AS passages,
           array_agg(u.around) AS contexts, count(*) AS size
    INTO sample FROM mpvsm_store.sampled_uses(id, key) u WHERE u.around IS NOT NULL;
    fitted := mpvsm_store.fit_examples(
        mpvsm_store.all_scaled(given.contexts, scale), mpvsm_store.all_scaled(sample.contexts, scale));
    fitted.centroid := mpvsm_store.times(fitted.centroid, scale);
    IF fitted.centroid IS NULL THEN
        RETURN 'Nothing sets the examples apart from the word''s other uses.';
    END IF;

    SELECT * INTO added FROM mpvsm_store.prototypes_of(id, key) p
    WHERE p.prototype_id = (
        SELECT q.prototype_id
        FROM unnest(given.contexts) around, mpvsm_store.posterior(id, key, false, around, NULL) q
        GROUP BY 1 ORDER BY sum(q.probability) DESC, 1 LIMIT 1);
    -- From here on shares may change, and the odds between the other prototypes don't.
    UPDATE mpvsm_store.prototypes p SET prior = coalesce(p.prior, p.share)
    WHERE p.model_id = id AND p.word = key COLLATE "C";
    added.prior := (SELECT max(p.prior) FROM mpvsm_store.prototypes p
                    WHERE p.model_id = id AND p.word = key COLLATE "C");
    -- Trained prototypes count up from 1, so this is unique, and the same in every version.
    added.prototype_id := -sense;
    added.sense_id := sense;
    added.trained_sense := NULL;
    added.concentration := fitted.concentration;
    added.bias := fitted.bias;
    IF added.dense IS NULL THEN
        added.sparse_centroid := fitted.centroid;
    ELSE
        added.centroid := fitted.centroid;
    END IF;

    -- Each prototype gives up the part of its sampled uses that the new one takes.
    WITH use AS MATERIALIZED (
        SELECT u.*, added.concentration * mpvsm_store.dot(
                   mpvsm_store.single(u.around, NULL), fitted.centroid) + added.bias AS evidence
        FROM unnest(sample.locations, sample.passages, sample.contexts) AS u (location, passage, around)),
    lost AS (
        SELECT q.prototype_id,
               coalesce(sum(q.probability) FILTER (WHERE u.evidence > 0), 0) / sum(q.probability) AS part
        FROM use u, mpvsm_store.posterior(id, key, false, u.around, NULL) q GROUP BY 1),
    taken AS (
        SELECT p.prototype_id, p.share * least(l.part, 0.99) AS share,
               least(round(p.occurrences * l.part), greatest(p.occurrences - 1, 0)) AS occurrences
        FROM mpvsm_store.prototypes_of(id, key) p JOIN lost l USING (prototype_id)),
    reduced AS (
        UPDATE mpvsm_store.prototypes p
        SET share = p.share - t.share, occurrences = p.occurrences - t.occurrences
        FROM taken t
        WHERE p.model_id = id AND p.word = key COLLATE "C" AND p.prototype_id = t.prototype_id)
    SELECT (SELECT greatest(sum(t.share), 0.5 / word_count) FROM taken t),
           (SELECT coalesce(sum(t.occurrences), 0) FROM taken t),
           coalesce(array_agg(u.location ORDER BY u.evidence DESC, u.location), '{}'),
           array_agg(u.passage ORDER BY u.evidence DESC, u.location)
    INTO added.share, added.occurrences, won, passages FROM use u WHERE u.evidence > 0;

    keywords := mpvsm_store.context_keywords(id, key, examples || passages[:20]);
    added := mpvsm_store.drawn_toward(id, added, keywords[:10]);
    INSERT INTO mpvsm_store.prototypes SELECT added.*;
    UPDATE mpvsm_store.senses s
    SET examples = ARRAY(
        SELECT x.location
        FROM unnest(mpvsm_store.examples_of(id, s.sense_id)) WITH ORDINALITY AS x (location, nth),
             mpvsm_store.use_at(mpvsm_store.corpus_id(id), x.location) u,
             mpvsm_store.context_vector(id, key, u.marked_passage) AS around
        WHERE (added.concentration * mpvsm_store.dot(mpvsm_store.single(around, NULL), fitted.centroid)
               + added.bias > 0) IS NOT TRUE
        ORDER BY x.nth)
    WHERE s.model_id = id AND s.word = key COLLATE "C";
    INSERT INTO mpvsm_store.senses (
        model_id, sense_id, word, label, rank, share, occurrences, keywords, features, synonyms,
        synonym_scores, examples)
    VALUES (id, sense, key, label, 0, added.share, added.occurrences, keywords[:10], keywords, '{}',
            '{}', won[:20]);
    RETURN NULL;
END $$;
