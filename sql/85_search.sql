-- Widening a full-text query with the synonyms of the senses that it uses.

-- Whether a word says too little to be widened, to be added, or to show another word's sense.
CREATE OR REPLACE FUNCTION mpvsm_store.is_slight(id integer, key text) RETURNS boolean
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN key COLLATE "C" ~ '^[a-z]$|^[0-9.,]+$' OR coalesce(
        (SELECT key COLLATE "C" = ANY (v.function_words) FROM mpvsm_store.model_versions v
         WHERE v.model_id = id),
        ts_lexize('pg_catalog.english_stem', key) = '{}');
END $$;

-- The few of a sense's near-synonyms that are sure enough to search for. Opposites, siblings and
-- associates fit the same contexts as synonyms do, and each test is aimed at some of them.
-- docs/search.md has the measurements.
CREATE OR REPLACE FUNCTION mpvsm_store.sure_synonyms(id integer, key text, sense bigint)
RETURNS text[] LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    least_uses constant integer := 20;
    least_score constant real := 0.55;
    least_lead constant real := 0.2;
    wide_lead constant real := 0.35;
    dominant constant real := 0.6;
    opposing constant text := '^(un|in|im|il|ir|dis|non|de|ex|up|down|over|under|anti)-?(?=....)';
    own mpvsm_store.senses;
    own_forms text[] COLLATE "C";
    fifth real;
BEGIN
    SELECT * INTO own FROM mpvsm_store.senses_of(id, key) s WHERE s.sense_id = sense;
    fifth := own.synonym_scores[5];
    IF (own.occurrences >= least_uses AND own.synonym_scores[1] >= least_score) IS NOT TRUE
       OR own.word ~ '[0-9]' OR mpvsm_store.is_slight(id, key) THEN
        RETURN '{}';
    END IF;
    own_forms := mpvsm_store.forms_of(id, key);
    RETURN ARRAY(
        SELECT w.word
        FROM unnest(own.synonyms[:3], own.synonym_scores[:3]) WITH ORDINALITY AS y (word, score, place),
        LATERAL (SELECT w.word, w.word_id, w.forms, w.occurrences FROM mpvsm_store.word_of(id, y.word) w
                 LIMIT 1) w,
        -- An added word matches in all its senses, so one must dominate, and point back.
        LATERAL (SELECT s.share, s.synonyms, s.features FROM mpvsm_store.senses_of(id, y.word) s
                 ORDER BY s.rank LIMIT 1) theirs
        WHERE y.score >= least_score AND w.occurrences >= least_uses
          -- Months, countries and crops come in crowds, where none stands out.
          AND y.score - fifth >= least_lead * (1 - fifth)
          AND theirs.share >= dominant
          -- Lists rank whole words, so none points back at a smaller sense. That needs a wide lead.
          AND (theirs.synonyms[1] = ANY (own_forms)
               OR own.share < dominant AND y.score - fifth >= wide_lead * (1 - fifth))
          -- A writer picks one of two synonyms, but sets opposites and associates side by side.
          AND NOT own.features && w.forms AND NOT theirs.features && own_forms
          -- Nor may any form of the word have held it back as an opposite.
          AND NOT EXISTS (SELECT FROM unnest(own_forms) AS form, mpvsm_store.word_of(id, form) f
                          WHERE w.word_id = ANY (f.set_back))
          AND regexp_replace(w.word, opposing, '') <> regexp_replace(own.word, opposing, '')
          -- A term's neighbours are its siblings or broader: "trade surplus" and "deficit" for
          -- "trade deficit".
          AND strpos(w.word, ' ') = 0 AND NOT string_to_array(own.word, ' ') && w.forms
          AND w.word !~ '[0-9+#''’]' AND NOT mpvsm_store.is_slight(id, w.word)
        ORDER BY y.place);
END $$;

-- What a search for a word may add: in one sense, or with a NULL sense whichever is meant.
CREATE OR REPLACE FUNCTION mpvsm_store.search_synonyms(
    id integer, key text, sense bigint, OUT approved text[], OUT learnt text[])
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    -- Not from senses: a hidden sense is still in the text.
    senses bigint[] := CASE WHEN sense IS NULL THEN ARRAY(
        SELECT DISTINCT p.sense_id FROM mpvsm_store.prototypes p
        WHERE p.model_id = id AND p.word = key COLLATE "C") ELSE ARRAY[sense] END;
    verdict record := mpvsm_store.verdicts(id, key, senses[1]);
    other bigint;
BEGIN
    approved := verdict.approved;
    learnt := '{}';
    IF cardinality(senses) = 1 THEN
        learnt := ARRAY(SELECT y FROM unnest(mpvsm_store.sure_synonyms(id, key, senses[1])) AS y
                        WHERE y COLLATE "C" <> ALL (verdict.withheld));
    END IF;
    FOREACH other IN ARRAY senses[2:] LOOP
        EXIT WHEN cardinality(approved) = 0;
        verdict := mpvsm_store.verdicts(id, key, other);
        approved := ARRAY(SELECT y FROM unnest(approved) AS y
                          WHERE y COLLATE "C" = ANY (verdict.approved));
    END LOOP;
END $$;

-- The sense that a query's other words clearly point to, else NULL. Being the commonest sense is not
-- enough: they must at least double its odds.
CREATE OR REPLACE FUNCTION mpvsm_store.clear_sense(id integer, key text, before text, after text)
RETURNS bigint LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    forms text[] COLLATE "C" := mpvsm_store.forms_of(id, key);
    around mpvsm_store.words.vector%TYPE;
BEGIN
    IF NOT EXISTS (
        SELECT FROM unnest(string_to_array(concat_ws(' ', before, after) COLLATE "C", ' ')) AS token,
        LATERAL (SELECT FROM mpvsm_store.context_words c
                 WHERE c.model_id = id AND c.word = token AND c."offset" = 0 LIMIT 1) known
        WHERE token <> ALL (forms) AND NOT mpvsm_store.is_slight(id, token)) THEN
        RETURN NULL;
    END IF;
    around := mpvsm_store.context_vector(id, key, format('%s <b>%s</b> %s', before, key, after));
    RETURN (
        SELECT s.sense_id
        FROM (SELECT p.sense_id, sum(p.probability) AS probability
              FROM mpvsm_store.posterior(id, key, false, around, NULL) p GROUP BY p.sense_id) p
        JOIN mpvsm_store.senses_of(id, key) s USING (sense_id), least(s.share, 0.99) AS prior
        WHERE around IS NOT NULL AND p.probability >= greatest(0.8, 2 * prior / (1 + prior)));
END $$;

-- Operands that must all match, each as it was typed. A run of them that is a term is widened whole.
CREATE OR REPLACE FUNCTION mpvsm_store.widen_clause(id integer, config regconfig, typed text[])
RETURNS tsquery LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    longest_term constant integer := 6;
    operands text[] COLLATE "C" := typed;
    parts tsquery[] := ARRAY(SELECT websearch_to_tsquery(config, o) FROM unnest(operands) AS o);
    -- What is ruled out says nothing about the sense.
    words text[] COLLATE "C" := ARRAY(
        SELECT CASE WHEN o !~ '^-' THEN array_to_string(mpvsm.tokenize(o), ' ') END
        FROM unnest(operands) AS o);
    first integer := 1;
    last integer;
    key text COLLATE "C";
    adding record;
    own tsquery;
    widened tsquery;
    added tsquery;
    seen tsquery[];
    clause tsquery := '';
BEGIN
    WHILE first <= cardinality(operands) LOOP
        SELECT run.final, spelling INTO last, key
        FROM generate_series(first, least(first + longest_term - 1, cardinality(operands))) AS run (final),
             unnest(ARRAY[mpvsm_store.key(array_to_string(operands[first:run.final], ' ')),
                          array_to_string(words[first:run.final], ' ')]) AS spelling
        WHERE NOT EXISTS (SELECT FROM unnest(operands[first:run.final]) AS o WHERE o ~ '^["-]')
          AND (EXISTS (SELECT FROM mpvsm_store.word_of(id, spelling) OFFSET 0)
               OR EXISTS (SELECT FROM mpvsm_store.decisions_on(id, spelling) e WHERE e.approved))
        ORDER BY run.final DESC LIMIT 1;
        last := coalesce(last, first);
        own := '';
        FOR i IN first..last LOOP
            own := own && parts[i];
        END LOOP;
        widened := own;
        -- A stop word asks for nothing, so synonyms in its place would narrow the query.
        IF key IS NOT NULL AND numnode(own) > 0 THEN
            adding := mpvsm_store.search_synonyms(id, key, mpvsm_store.clear_sense(
                id, key, array_to_string(words[:first - 1], ' '), array_to_string(words[last + 1:], ' ')));
            seen := ARRAY[own];
            FOR added IN
                SELECT phrase
                FROM unnest(adding.approved || adding.learnt) AS synonym,
                     phraseto_tsquery(config, synonym) AS phrase
                -- Someone who types both words tells them apart.
                WHERE numnode(phrase) > 0 AND phrase <> ALL (parts) AND (!! phrase) <> ALL (parts)
            LOOP
                CONTINUE WHEN added = ANY (seen);
                seen := seen || added;
                widened := widened || added;
            END LOOP;
        END IF;
        clause := clause && widened;
        first := last + 1;
    END LOOP;
    RETURN clause;
END $$;

CREATE OR REPLACE FUNCTION mpvsm.expand_query(
    query text, config regconfig DEFAULT NULL, model text DEFAULT NULL)
RETURNS tsquery LANGUAGE plpgsql STABLE PARALLEL SAFE
-- PostgreSQL gives a notice for every operand that is a stop word.
SET client_min_messages = warning SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    longest_read constant integer := mpvsm_store.max_query_length();
    longest_widened constant integer := mpvsm_store.max_widened_length();
    id integer := mpvsm_store.model_id(model);
    used regconfig := coalesce(config, get_current_ts_config());
    -- websearch_to_tsquery overflows its stacks on a book, and on a ruled line of dashes.
    typed text COLLATE "C" := regexp_replace(
        left(query, longest_read) COLLATE "C", '(?:-[\s!&|()<]*){31,}', ' ', 'g');
    plain tsquery;
    tokens text[] COLLATE "C";
    operands text[] COLLATE "C" := '{}';
    reread tsquery := '';
    clause tsquery := '';
    widened tsquery := '';
BEGIN
    IF length(query) > longest_read THEN
        typed := regexp_replace(typed, '\s\S*$', '');
    END IF;
    plain := websearch_to_tsquery(used, typed);
    IF typed IS NULL OR length(typed) > longest_widened OR numnode(plain) = 0 THEN
        RETURN plain;
    END IF;

    -- A tsquery has lost its quotes and its words' endings, so the text is split as PostgreSQL
    -- splits it: into phrases and words, each with the dashes before it.
    tokens := ARRAY(SELECT token[1] FROM regexp_matches(
        typed, '(?:-[\s!&|()<]*)*(?:"[^"]*"?|[^\s!&|()<"-][^\s!&|()<":]*)', 'g') AS token);
    FOR i IN 1..cardinality(tokens) + 1 LOOP
        IF i > cardinality(tokens)
           OR lower(tokens[i]) = 'or' AND cardinality(operands) > 0 AND i < cardinality(tokens) THEN
            reread := reread || clause;
            widened := widened || mpvsm_store.widen_clause(id, used, operands);
            operands := '{}';
            clause := '';
        ELSE
            operands := operands || tokens[i];
            clause := clause && websearch_to_tsquery(used, tokens[i]);
        END IF;
    END LOOP;
    -- Only a reading that is PostgreSQL's own is sure to lose no match.
    RETURN CASE WHEN reread::text = plain::text THEN widened ELSE plain END;
END $$;
COMMENT ON FUNCTION mpvsm.expand_query IS
'websearch_to_tsquery, widened with approved synonyms and the surest near-synonyms of the senses that the query uses. Quoted and negated words, and those whose sense is unclear, are left as they are. A NULL config is the current one.';

CREATE OR REPLACE VIEW mpvsm.query_expansions WITH (security_invoker) AS
SELECT n.name AS model, s.word, s.sense_id, s.label, s.occurrences, y.synonym,
       y.place <= cardinality(adding.approved) AS approved
FROM mpvsm_store.model_names n JOIN mpvsm_store.senses s USING (model_id),
     mpvsm_store.search_synonyms(model_id, s.word, s.sense_id) adding,
     unnest(adding.approved || adding.learnt) WITH ORDINALITY AS y (synonym, place);
COMMENT ON VIEW mpvsm.query_expansions IS 'What expand_query adds for each sense: the list to review.';

-- What a search engine may add, which can't tell senses apart. Its stemmer may not tell a word's
-- forms apart either, so learnt synonyms need all of them to have one sense.
CREATE OR REPLACE FUNCTION mpvsm_store.engine_synonyms(id integer)
RETURNS TABLE (word text, approved text[], learnt text[]) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    WITH ambiguous AS (SELECT family FROM mpvsm_store.words WHERE model_id = id AND senses > 1)
    SELECT w.word, adding.approved, CASE WHEN w.is_plain THEN adding.learnt ELSE '{}' END
    FROM (SELECT word, family NOT IN (SELECT family FROM ambiguous) FROM mpvsm_store.words
          WHERE model_id = id
          UNION ALL
          SELECT DISTINCT e.word, false
          FROM mpvsm_store.synonym_edits e JOIN mpvsm_store.model_versions v USING (name)
          WHERE v.model_id = id AND NOT EXISTS (SELECT FROM mpvsm_store.word_of(id, e.word))
    ) AS w (word, is_plain), mpvsm_store.search_synonyms(id, w.word, NULL) adding
$$;
