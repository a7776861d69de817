-- Whether a model knows a word, and what else might have been meant.

CREATE OR REPLACE FUNCTION mpvsm.lookup(word text, model text DEFAULT NULL)
RETURNS TABLE (normalized text, occurrences bigint, known boolean, reason text, suggestions text[])
LANGUAGE plpgsql STABLE PARALLEL SAFE ROWS 1
SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    id integer := mpvsm_store.model_id(model);
    key text COLLATE "C" := mpvsm_store.key(word);
    parts text[] COLLATE "C";
    version record;
BEGIN
    normalized := key;
    suggestions := '{}';
    SELECT w.occurrences INTO occurrences FROM mpvsm_store.word_of(id, key) w;
    known := FOUND;
    IF known THEN
        RETURN NEXT;
        RETURN;
    END IF;

    parts := mpvsm.tokenize(key);
    SELECT v.corpus_id, v.settings, v.min_count, key = ANY (v.set_aside) AS repeated INTO version
    FROM mpvsm_store.model_versions v WHERE v.model_id = id;
    -- The corpus may be closed to someone who can use the model.
    IF has_table_privilege('mpvsm_store.occurrences', 'SELECT')
       AND version.corpus_id = ANY (mpvsm_store.readable_corpora()) THEN
        SELECT coalesce(sum(o.occurrences), 0) INTO occurrences FROM mpvsm_store.occurrences o
        WHERE o.corpus_id = version.corpus_id AND o.word = key;
        IF cardinality(parts) > 1 AND array_to_string(parts, ' ') = key THEN
            occurrences := NULL;
            -- Counting a phrase of very common words would take long.
            IF has_table_privilege('mpvsm_store.passages', 'SELECT') AND 50000 > (
                SELECT coalesce(sum(o.occurrences), 0) FROM mpvsm_store.occurrences o
                WHERE o.corpus_id = version.corpus_id AND o.word = ANY (parts))
            THEN
                SELECT count(*) INTO occurrences FROM mpvsm_store.locations(version.corpus_id, key);
            END IF;
        END IF;
    END IF;
    reason := CASE
        WHEN cardinality(parts) = 0 AND length(key) > 64 THEN 'it is longer than 64 characters'
        WHEN cardinality(parts) = 0 THEN 'it has no letters or digits'
        WHEN cardinality(parts) > 1 THEN format(
            'it is %s words, and not one of the model''s terms (add it with --terms)', cardinality(parts))
        WHEN parts[1] <> key THEN 'it has punctuation around it'
        WHEN occurrences = 0 THEN 'it does not occur in the corpus'
        WHEN version.repeated THEN
            'nearly all of its uses are in text that documents repeat, such as a footer'
        WHEN version.settings ? 'listed_words' OR version.settings ? 'corpus_share'
            THEN 'the model was trained on chosen words or documents, and they leave it out'
        ELSE format('it occurs %s, below the minimum count of %s',
                    CASE occurrences WHEN 1 THEN 'once'
                         ELSE coalesce(occurrences || ' times', 'rarely or never') END,
                    version.min_count) END;
    -- What a guess would take comes first.
    suggestions := mpvsm_store.spellings(id, key);
    suggestions := (suggestions || ARRAY(
        SELECT w.word COLLATE "default" FROM (SELECT DISTINCT unnest(parts)) AS p (part),
             LATERAL (SELECT * FROM mpvsm_store.word_of(id, p.part) LIMIT 1) w
        WHERE w.word <> ALL (suggestions) ORDER BY length(w.word) DESC, w.word_id))[:5];
    RETURN NEXT;
END $$;
COMMENT ON FUNCTION mpvsm.lookup IS
'The form in which a word is stored and whether the model knows it. If not, why not, and known words that are spelt like it.';
