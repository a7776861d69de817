-- Approving and blocking synonyms. 44_synonym_decisions.sql works out what the log comes to.

CREATE OR REPLACE FUNCTION mpvsm_store.synonym_key(typed text) RETURNS text
LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
DECLARE
    key text COLLATE "C" := mpvsm_store.key(btrim(regexp_replace(
        typed COLLATE "C", '[\u0001-\u0020\u007f-\u00a0\u2000-\u200b\u2028\u2029\ufeff]+', ' ', 'g')));
BEGIN
    IF key IS NULL OR length(key) > mpvsm_store.max_synonym_length()
       OR cardinality(mpvsm.tokenize(key)) = 0 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('%L can''t be a word or a synonym.', left(typed, 80)),
            HINT = format('Give a word or a phrase of up to %s characters, with a letter or a digit.',
                          mpvsm_store.max_synonym_length());
    END IF;
    RETURN key;
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.decide_synonym(
    id integer, word text, synonym text, sense bigint, approve boolean)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    key text COLLATE "C" := mpvsm_store.synonym_key(word);
    other text COLLATE "C" := mpvsm_store.synonym_key(synonym);
    meant bigint;
    senses bigint[] := ARRAY(SELECT s.sense_id FROM mpvsm_store.senses_of(id, key) s ORDER BY s.rank);
    latest mpvsm_store.synonym_edits;
    made bigint;
BEGIN
    IF key = other THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('%L can''t be its own synonym.', key), HINT = 'Give another word.';
    END IF;
    -- People search for words that the corpus lacks, so those may be given synonyms.
    IF senses = '{}' AND (sense IS NOT NULL OR NOT (
            approve OR EXISTS (SELECT FROM mpvsm_store.decisions_on(id, key)))) THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('The model doesn''t know %L.', key),
            HINT = coalesce(
                'Did you mean: '
                    || nullif(array_to_string(mpvsm_store.spellings(id, key), ', '), '') || '?',
                'The view mpvsm.words lists the words that it knows.');
    END IF;
    IF sense IS NOT NULL THEN
        meant := mpvsm_store.current_sense(id, sense);
        IF (meant = ANY (senses)) IS NOT TRUE THEN
            RAISE invalid_parameter_value USING
                MESSAGE = format('%L has no sense %s.', key, sense),
                HINT = format('Its senses are: %s.', array_to_string(senses, ', '));
        END IF;
    END IF;

    -- Saying the same again, as a script that is rerun does, leaves one decision to undo.
    SELECT * INTO latest FROM mpvsm_store.decisions_on(id, key) e
    WHERE e.synonym = ANY (mpvsm_store.forms_of(id, other))
      AND (e.approved <> approve
           OR (e.word, e.synonym, e.sense_id) IS NOT DISTINCT FROM (key, other, meant))
    ORDER BY e.edit_id DESC LIMIT 1;
    IF latest.approved = approve THEN
        RETURN latest.edit_id;
    END IF;
    INSERT INTO mpvsm_store.synonym_edits (name, word, synonym, sense_id, numbered_by, approved)
    SELECT v.name, key, other, meant, mpvsm_store.numbering(id), approve
    FROM mpvsm_store.model_versions v WHERE v.model_id = id
    RETURNING edit_id INTO made;
    RETURN made;
END $$;

CREATE OR REPLACE FUNCTION mpvsm.approve_synonym(
    word text, synonym text, sense bigint DEFAULT NULL, model text DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN mpvsm_store.decide_synonym(mpvsm_store.model_id(model), word, synonym, sense, true);
END $$;
COMMENT ON FUNCTION mpvsm.approve_synonym IS
'Make a word or phrase a synonym of one sense, or with no sense of every sense and form of the word. It works one way. Returns the edit_id.';

CREATE OR REPLACE FUNCTION mpvsm.block_synonym(
    word text, synonym text, sense bigint DEFAULT NULL, model text DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    RETURN mpvsm_store.decide_synonym(mpvsm_store.model_id(model), word, synonym, sense, false);
END $$;
COMMENT ON FUNCTION mpvsm.block_synonym IS
'Keep a synonym, in all its forms, from one sense, or with no sense from every sense and form of the word. It works one way. Returns the edit_id.';

CREATE OR REPLACE FUNCTION mpvsm.undo_synonym_edit(
    word text, synonym text, sense bigint DEFAULT NULL, model text DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    id integer := mpvsm_store.model_id(model);
    key text COLLATE "C" := mpvsm_store.synonym_key(word);
    other text COLLATE "C" := mpvsm_store.synonym_key(synonym);
    undone bigint;
BEGIN
    SELECT max(e.edit_id) INTO undone FROM mpvsm_store.decisions_on(id, key) e
    WHERE e.word = key AND e.synonym = other
      AND (sense IS NULL OR sense IN (e.sense_id, mpvsm_store.current_sense(id, e.sense_id)));
    DELETE FROM mpvsm_store.synonym_edits e WHERE e.edit_id = undone;
    IF NOT FOUND THEN
        RAISE invalid_parameter_value USING
            MESSAGE = format('Nothing has been decided about %L as a synonym of %L%s.',
                             other, key, ' in sense ' || sense),
            HINT = '`mpvsm curate list` and the view mpvsm.synonym_edits show the decisions.';
    END IF;
    RETURN undone;
END $$;
COMMENT ON FUNCTION mpvsm.undo_synonym_edit IS
'Take back the latest decision about a word and a synonym, or the latest for one sense, so that the one before it holds again. Returns its edit_id.';

CREATE OR REPLACE VIEW mpvsm.synonym_edits WITH (security_invoker) AS
SELECT n.name AS model, e.edit_id, e.word, e.synonym,
       CASE WHEN e.approved THEN 'approved' ELSE 'blocked' END AS decision,
       coalesce(s.sense_id, e.sense_id) AS sense_id, s.label, e.edited_at, e.edited_by
FROM mpvsm_store.model_names n
JOIN mpvsm_store.synonym_edits e USING (name)
LEFT JOIN LATERAL (
    SELECT s.sense_id, s.label FROM mpvsm_store.senses_of(n.model_id, e.word) s
    WHERE s.sense_id = mpvsm_store.current_sense(n.model_id, e.sense_id)
      AND mpvsm_store.numbering(n.model_id) = e.numbered_by LIMIT 1) s ON true;
COMMENT ON VIEW mpvsm.synonym_edits IS
'Each approval and block; the latest wins. sense_id is NULL for a whole word. A sense_id with no label is a sense that this version lacks, and the decision waits for it.';
