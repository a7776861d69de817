-- What people have decided about a word's synonyms (86_synonym_edits.sql records it). Decisions are
-- read at query time and never written into a version, so retraining and rollback can't lose them.

-- A word's inflections, or just itself if the model doesn't know it.
CREATE OR REPLACE FUNCTION mpvsm_store.forms_of(id integer, key text) RETURNS text[]
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    RETURN coalesce((SELECT w.forms FROM mpvsm_store.word_of(id, key) w), ARRAY[key] COLLATE "C");
END $$;

-- The decisions about any form of a word.
CREATE OR REPLACE FUNCTION mpvsm_store.decisions_on(id integer, key text)
RETURNS SETOF mpvsm_store.synonym_edits LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 5 AS $$
DECLARE
    forms text[] COLLATE "C" := mpvsm_store.forms_of(id, key);
BEGIN
    RETURN QUERY
    SELECT * FROM mpvsm_store.synonym_edits e
    WHERE e.word = ANY (forms)
      AND e.name = (SELECT v.name FROM mpvsm_store.model_versions v WHERE v.model_id = id);
END $$;

-- Where they leave one sense. The latest about a synonym wins, and covers the synonym's forms.
-- `withheld` is what the model's own list must leave out: those blocked, and those approved, which
-- go before it. With a NULL sense, only decisions about the whole word count.
CREATE OR REPLACE FUNCTION mpvsm_store.verdicts(
    id integer, key text, sense bigint, OUT approved text[], OUT blocked text[], OUT withheld text[])
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    edit record;
    forms text[] COLLATE "C";
    admitted text[] COLLATE "C" := '{}';
    refused text[] COLLATE "C" := '{}';
    form text COLLATE "C";
BEGIN
    withheld := '{}';
    FOR edit IN SELECT * FROM mpvsm_store.decisions_on(id, key) e ORDER BY e.edit_id LOOP
        IF edit.sense_id IS NOT NULL THEN
            CONTINUE WHEN (mpvsm_store.current_sense(id, edit.sense_id) = sense
                           AND mpvsm_store.numbering(id) = edit.numbered_by) IS NOT TRUE;
        END IF;
        CONTINUE WHEN edit.synonym = key COLLATE "C";
        forms := mpvsm_store.forms_of(id, edit.synonym);
        withheld := withheld || forms;
        FOREACH form IN ARRAY forms LOOP
            refused := array_remove(refused, form);
            IF NOT edit.approved THEN
                admitted := array_remove(admitted, form);
                refused := refused || form;
            END IF;
        END LOOP;
        IF edit.approved AND edit.synonym <> ALL (admitted) THEN
            admitted := admitted || edit.synonym;
        END IF;
    END LOOP;
    approved := admitted;
    blocked := refused;
END $$;

-- A list of a sense's synonyms as the decisions leave it. An approved one scores 1.
CREATE OR REPLACE FUNCTION mpvsm_store.curated(
    id integer, key text, sense bigint, INOUT synonyms text[], INOUT scores real[])
LANGUAGE plpgsql STABLE PARALLEL SAFE SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    verdict record := mpvsm_store.verdicts(id, key, sense);
BEGIN
    IF cardinality(verdict.withheld) > 0 THEN
        SELECT verdict.approved || array_agg(y.synonym COLLATE "C" ORDER BY y.place),
               array_fill(1::real, ARRAY[cardinality(verdict.approved)])
                   || array_agg(y.score ORDER BY y.place)
        INTO synonyms, scores
        FROM unnest(synonyms, scores) WITH ORDINALITY AS y (synonym, score, place)
        WHERE y.synonym COLLATE "C" <> ALL (verdict.withheld);
    END IF;
END $$;

-- The synonyms that a sense shows. Inlined, so that it costs nothing until there is a decision.
CREATE OR REPLACE FUNCTION mpvsm_store.shown_synonyms(
    id integer, key text, sense bigint, learnt text[], learnt_scores real[])
RETURNS TABLE (synonyms text[], scores real[]) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN EXISTS (SELECT FROM mpvsm_store.synonym_edits)
                THEN (mpvsm_store.curated(id, key, sense, learnt, learnt_scores)).synonyms
                     COLLATE "default"
                ELSE learnt END,
           CASE WHEN EXISTS (SELECT FROM mpvsm_store.synonym_edits)
                THEN (mpvsm_store.curated(id, key, sense, learnt, learnt_scores)).scores
                ELSE learnt_scores END
$$;
