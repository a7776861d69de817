-- People's edits are a log kept by model name, which each version replays onto its own rows.

-- The id that a sense goes by now: its own, unless it has been merged into another.
CREATE OR REPLACE FUNCTION mpvsm_store.current_sense(id integer, sense bigint) RETURNS bigint
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT coalesce((SELECT m.into_sense FROM mpvsm_store.merged_senses m
                     WHERE m.model_id = id AND m.sense_id = sense), sense)
$$;

-- Sense ids mean the same in two versions if this does.
CREATE OR REPLACE FUNCTION mpvsm_store.numbering(id integer) RETURNS integer
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT coalesce(v.numbered_by, id) FROM mpvsm_store.model_versions v WHERE v.model_id = id
$$;

-- The first of `wanted` ids that no sense of this model has had. NULL if there is no such model.
-- It locks the model's name, and so takes its turn with other edits, publishing and rollback.
CREATE OR REPLACE FUNCTION mpvsm_store.reserve_sense_ids(model text, wanted bigint) RETURNS bigint
LANGUAGE sql AS $$
    UPDATE mpvsm_store.model_names n
    SET last_sense_id = wanted + greatest(
        n.last_sense_id,
        (SELECT max(s.sense_id) FROM mpvsm_store.senses s WHERE s.model_id = n.model_id),
        (SELECT max(s.sense_id) FROM mpvsm_store.senses s WHERE s.model_id = n.previous_id))
    WHERE n.name = model
    RETURNING last_sense_id - wanted + 1
$$;

-- Why a sense can't be edited, or NULL if it can.
CREATE OR REPLACE FUNCTION mpvsm_store.missing_sense(id integer, key text, sense bigint)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN EXISTS (SELECT FROM mpvsm_store.senses_of(id, key) s WHERE s.sense_id = sense) THEN NULL
        WHEN mpvsm_store.current_sense(id, sense) <> sense THEN format(
            'Sense %s has been merged into %s.', sense, mpvsm_store.current_sense(id, sense))
        WHEN EXISTS (SELECT FROM mpvsm_store.prototypes p
                     WHERE p.model_id = id AND p.word = key COLLATE "C" AND p.sense_id = sense)
            THEN format('Sense %s is hidden.', sense)
        ELSE format('This version of the model has no sense %s.', coalesce(sense::text, 'NULL')) END
$$;

-- Returns why the edit doesn't apply, or NULL once it has been made.
CREATE OR REPLACE FUNCTION mpvsm_store.apply_edit(id integer, edit mpvsm_store.sense_edits)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    senses integer := (SELECT w.senses FROM mpvsm_store.word_of(id, edit.word) w);
    problem text;
BEGIN
    IF senses IS NULL THEN
        RETURN format('This version of the model doesn''t know %L.', edit.word);
    ELSIF edit.numbered_by <> mpvsm_store.numbering(id) THEN
        RETURN 'This version of the model numbered its senses by itself.';
    ELSIF edit.action = 'add' THEN
        problem := mpvsm_store.add_rows(id, edit.word, edit.sense_id, edit.label, edit.examples);
    ELSE
        problem := coalesce(
            mpvsm_store.missing_sense(id, edit.word, edit.sense_id),
            CASE WHEN edit.action = 'merge'
                     THEN mpvsm_store.missing_sense(id, edit.word, edit.into_sense)
                 WHEN edit.action = 'hide' AND senses = 1
                     THEN format('Sense %s is the only sense of %L.', edit.sense_id, edit.word) END);
    END IF;
    IF problem IS NOT NULL THEN
        RETURN problem;
    END IF;

    IF edit.action = 'rename' THEN
        UPDATE mpvsm_store.senses s SET label = edit.label
        WHERE s.model_id = id AND s.sense_id = edit.sense_id;
        RETURN NULL;
    ELSIF edit.action = 'merge' THEN
        PERFORM mpvsm_store.merge_rows(id, edit.word, edit.sense_id, edit.into_sense);
    ELSE
        IF edit.action = 'hide' THEN
            PERFORM mpvsm_store.hide_rows(id, edit.word, edit.sense_id);
        END IF;
        PERFORM mpvsm_store.average_prototypes(id, edit.word);
    END IF;
    PERFORM mpvsm_store.recount_senses(id, edit.word);
    PERFORM mpvsm_store.rank_synonyms(id, edit.word);
    RETURN NULL;
END $$;

-- Bring one word of a version up to date with the log. After an undo, it starts again from the
-- rows that the word was trained with.
CREATE OR REPLACE FUNCTION mpvsm_store.replay_word(id integer, key text, wanted bigint[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    state mpvsm_store.edited_words;
    edit mpvsm_store.sense_edits;
    senses_before bigint[] := ARRAY(SELECT s.sense_id FROM mpvsm_store.senses_of(id, key) s ORDER BY 1);
    prototypes_before bigint := (SELECT count(*) FROM mpvsm_store.prototypes_of(id, key));
    senses_after bigint[];
BEGIN
    DELETE FROM mpvsm_store.edited_words e WHERE e.model_id = id AND e.word = key COLLATE "C"
    RETURNING * INTO state;
    IF NOT FOUND THEN
        state := (id, key, '{}'::bigint[], '{}'::jsonb, mpvsm_store.saved_rows(id, key));
    ELSIF state.edit_ids <> wanted[:cardinality(state.edit_ids)] THEN
        PERFORM mpvsm_store.restore_rows(id, key, state.trained);
        state.edit_ids := '{}';
        state.problems := '{}';
    END IF;
    FOR edit IN SELECT * FROM mpvsm_store.sense_edits e
                WHERE e.edit_id = ANY (wanted[cardinality(state.edit_ids) + 1:]) ORDER BY e.edit_id
    LOOP
        state.problems := state.problems
            || jsonb_strip_nulls(jsonb_build_object(edit.edit_id, mpvsm_store.apply_edit(id, edit)));
    END LOOP;
    state.edit_ids := wanted;
    INSERT INTO mpvsm_store.edited_words SELECT state.* WHERE wanted <> '{}';

    senses_after := ARRAY(SELECT s.sense_id FROM mpvsm_store.senses_of(id, key) s ORDER BY 1);
    IF senses_after <> senses_before THEN
        UPDATE mpvsm_store.model_versions v
        SET senses = v.senses + cardinality(senses_after) - cardinality(senses_before),
            prototypes = v.prototypes - prototypes_before
                         + (SELECT count(*) FROM mpvsm_store.prototypes_of(id, key))
        WHERE v.model_id = id;
        PERFORM mpvsm_store.senses_changed(id, key, gone, (
                    SELECT kept FROM unnest(senses_after) AS kept
                    WHERE kept = mpvsm_store.current_sense(id, gone)))
        FROM unnest(senses_before || NULL::bigint) AS gone WHERE gone IS NULL OR gone <> ALL (senses_after);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.replay_edits(id integer) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    stale record;
BEGIN
    FOR stale IN
        SELECT word, coalesce(logged.edit_ids, '{}') AS edit_ids
        FROM (SELECT e.word, array_agg(e.edit_id ORDER BY e.edit_id) AS edit_ids
              FROM mpvsm_store.sense_edits e JOIN mpvsm_store.model_versions v ON v.name = e.model
              WHERE v.model_id = id GROUP BY e.word) logged
        FULL JOIN (SELECT e.word, e.edit_ids FROM mpvsm_store.edited_words e WHERE e.model_id = id) done
            USING (word)
        WHERE logged.edit_ids IS DISTINCT FROM done.edit_ids
    LOOP
        PERFORM mpvsm_store.replay_word(id, stale.word, stale.edit_ids);
    END LOOP;
END $$;

-- Wait for other changes to a model, and return its name and the version that is then published.
CREATE OR REPLACE FUNCTION mpvsm_store.begin_edit(model text, OUT name text, OUT id integer)
LANGUAGE plpgsql AS $$
BEGIN
    id := mpvsm_store.model_id(model);
    SELECT v.name INTO name FROM mpvsm_store.model_versions v WHERE v.model_id = id;
    PERFORM mpvsm_store.reserve_sense_ids(name, 0);
    id := mpvsm_store.model_id(name);
    -- An edit changes examples and tags too.
    PERFORM mpvsm_store.corpus_id(id);
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.refuse_edit(cause text, remedy text) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    RAISE invalid_parameter_value USING MESSAGE = cause, HINT = remedy;
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.word_of_sense(id integer, sense bigint) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    key text := (SELECT s.word FROM mpvsm_store.senses s WHERE s.model_id = id AND s.sense_id = sense);
BEGIN
    IF key IS NULL THEN
        key := (SELECT min(e.word) FROM mpvsm_store.sense_edits e
                JOIN mpvsm_store.model_versions v ON v.name = e.model
                WHERE v.model_id = id AND e.sense_id = sense);
        PERFORM mpvsm_store.refuse_edit(
            mpvsm_store.missing_sense(id, key, sense),
            '`mpvsm senses WORD` shows a word''s ids, and `mpvsm edit list` the edits made so far.');
    END IF;
    RETURN key;
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.checked_label(id integer, key text, sense bigint, given text)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    trimmed text := btrim(given, E' \t\r\n\u00a0');
    holder bigint := (SELECT min(s.sense_id) FROM mpvsm_store.senses_of(id, key) s
                      WHERE s.label = trimmed COLLATE "C" AND s.sense_id <> sense);
BEGIN
    IF coalesce(length(trimmed), 0) NOT BETWEEN 1 AND mpvsm_store.max_label_length() THEN
        PERFORM mpvsm_store.refuse_edit(
            format('A label can''t have %s characters.', coalesce(length(trimmed), 0)),
            format('Use 1 to %s.', mpvsm_store.max_label_length()));
    ELSIF trimmed COLLATE "C" ~ '[\u0001-\u001f\u007f-\u009f]' THEN
        PERFORM mpvsm_store.refuse_edit(
            'A label can''t hold a line break, a tab or another control character.',
            'Write it on one line.');
    ELSIF holder IS NOT NULL THEN
        PERFORM mpvsm_store.refuse_edit(
            format('Sense %s of %L already has the label %L.', holder, key, trimmed),
            'Choose another label or, if they mean the same, merge the two senses.');
    END IF;
    RETURN trimmed;
END $$;

CREATE OR REPLACE FUNCTION mpvsm_store.check_examples(id integer, key text, examples text[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    forms text[] := (SELECT w.forms FROM mpvsm_store.word_of(id, key) w);
    example text;
BEGIN
    IF coalesce(cardinality(examples), 0) NOT BETWEEN 1 AND mpvsm_store.max_examples() THEN
        PERFORM mpvsm_store.refuse_edit(
            format('A sense can''t be made from %s examples.', coalesce(cardinality(examples), 0)),
            format('Give 1 to %s sentences that use the word. Five or more work best.',
                   mpvsm_store.max_examples()));
    END IF;
    FOREACH example IN ARRAY examples LOOP
        IF length(example) > mpvsm_store.max_example_length() THEN
            PERFORM mpvsm_store.refuse_edit(
                format('The example %L... has %s characters.', left(example, 60), length(example)),
                format('Cut it to the %s around the word, or fewer.',
                       to_char(mpvsm_store.max_example_length(), 'FM9,999,999')));
        ELSIF (mpvsm_store.read_context(key, forms, coalesce(example, ''))).target IS NULL THEN
            PERFORM mpvsm_store.refuse_edit(
                format('The example %L doesn''t use %L.', left(example, 200), key),
                'Every example must hold the word or a form of it.');
        ELSIF mpvsm_store.context_vector(id, key, example) IS NULL THEN
            PERFORM mpvsm_store.refuse_edit(
                format('The model knows no other word of the example %L.', left(example, 200)),
                'Give whole sentences, in words that the corpus uses.');
        END IF;
    END LOOP;
END $$;

-- Log an edit and apply it, or fail and leave no trace of it.
CREATE OR REPLACE FUNCTION mpvsm_store.make_edit(
    id integer, key text, action text, sense bigint, label text DEFAULT NULL,
    into_sense bigint DEFAULT NULL, examples text[] DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    made bigint;
    problem text;
BEGIN
    INSERT INTO mpvsm_store.sense_edits AS e
        (model, numbered_by, word, action, sense_id, label, into_sense, examples)
    SELECT v.name, mpvsm_store.numbering(id), key, action, sense, label, into_sense, examples
    FROM mpvsm_store.model_versions v WHERE v.model_id = id
    RETURNING e.edit_id INTO made;
    PERFORM mpvsm_store.replay_edits(id);
    SELECT e.problems ->> made::text INTO problem
    FROM mpvsm_store.edited_words e WHERE e.model_id = id AND e.word = key COLLATE "C";
    IF problem IS NOT NULL THEN
        PERFORM mpvsm_store.refuse_edit(problem, CASE action
            WHEN 'hide' THEN 'A word must keep one sense. Rename it, or add another first.'
            ELSE 'Give examples that show what is particular to the sense.' END);
    END IF;
    RETURN coalesce(into_sense, sense);
END $$;

CREATE OR REPLACE FUNCTION mpvsm.rename_sense(sense bigint, label text, model text DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    id integer := (mpvsm_store.begin_edit(model)).id;
    key text := mpvsm_store.word_of_sense(id, sense);
BEGIN
    RETURN mpvsm_store.make_edit(
        id, key, 'rename', sense, mpvsm_store.checked_label(id, key, sense, label));
END $$;
COMMENT ON FUNCTION mpvsm.rename_sense IS
'Give a sense a label of your own, which outlasts retraining. Returns the sense''s id.';

CREATE OR REPLACE FUNCTION mpvsm.merge_senses(
    sense bigint, into_sense bigint, model text DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    id integer := (mpvsm_store.begin_edit(model)).id;
    key text := mpvsm_store.word_of_sense(id, sense);
    other text := mpvsm_store.word_of_sense(id, into_sense);
BEGIN
    IF key <> other THEN
        PERFORM mpvsm_store.refuse_edit(
            format('Sense %s belongs to %L, and sense %s to %L.', sense, key, into_sense, other),
            'Only senses of one word can be merged.');
    ELSIF sense = into_sense THEN
        PERFORM mpvsm_store.refuse_edit(
            format('Sense %s can''t be merged into itself.', sense), 'Give two different senses.');
    END IF;
    RETURN mpvsm_store.make_edit(id, key, 'merge', sense, into_sense => into_sense);
END $$;
COMMENT ON FUNCTION mpvsm.merge_senses IS
'Make a sense part of another sense of its word, which keeps its own id and label. Returns that id.';

CREATE OR REPLACE FUNCTION mpvsm.hide_sense(sense bigint, model text DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    id integer := (mpvsm_store.begin_edit(model)).id;
BEGIN
    RETURN mpvsm_store.make_edit(id, mpvsm_store.word_of_sense(id, sense), 'hide', sense);
END $$;
COMMENT ON FUNCTION mpvsm.hide_sense IS
'Leave a sense out of every answer. Its uses go to no other sense: their probabilities sum to less than 1. Returns its id.';

CREATE OR REPLACE FUNCTION mpvsm.add_sense(
    word text, label text, examples text[], model text DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    edited record := mpvsm_store.begin_edit(model);
    key text := mpvsm_store.key(word);
    sense bigint := mpvsm_store.reserve_sense_ids(edited.name, 1);
BEGIN
    IF NOT EXISTS (SELECT FROM mpvsm_store.word_of(edited.id, key)) THEN
        PERFORM mpvsm_store.refuse_edit(
            format('Model %L doesn''t know %L.', edited.name, left(word, 80)),
            'Senses can be added only to its words. mpvsm.lookup says why this isn''t one.');
    END IF;
    PERFORM mpvsm_store.check_examples(edited.id, key, examples);
    RETURN mpvsm_store.make_edit(
        edited.id, key, 'add', sense, mpvsm_store.checked_label(edited.id, key, sense, label),
        examples => ARRAY(SELECT e FROM unnest(examples) WITH ORDINALITY AS x (e, nth)
                          GROUP BY e ORDER BY min(nth)));
END $$;
COMMENT ON FUNCTION mpvsm.add_sense IS
'Give a word a new sense, which takes the uses that are like these example sentences. Returns its id.';

CREATE OR REPLACE FUNCTION mpvsm.undo_sense_edit(edit bigint DEFAULT NULL, model text DEFAULT NULL)
RETURNS bigint LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    edited record := mpvsm_store.begin_edit(model);
    undone bigint := (SELECT max(e.edit_id) FROM mpvsm_store.sense_edits e
                      WHERE e.model = edited.name AND e.edit_id = coalesce(edit, e.edit_id));
BEGIN
    IF undone IS NULL THEN
        PERFORM mpvsm_store.refuse_edit(
            format('Model %L has no edit%s.', edited.name, coalesce(' ' || edit, 's to undo')),
            '`mpvsm edit list` and the view mpvsm.sense_edits show its edits.');
    END IF;
    DELETE FROM mpvsm_store.sense_edits e WHERE e.edit_id = undone;
    PERFORM mpvsm_store.replay_edits(edited.id);
    RETURN undone;
END $$;
COMMENT ON FUNCTION mpvsm.undo_sense_edit IS
'Take back an edit, by default the model''s latest. Later edits stay. Returns its edit_id.';

CREATE OR REPLACE VIEW mpvsm.sense_edits WITH (security_invoker) AS
SELECT e.model, e.edit_id, e.word, e.action, e.sense_id, e.into_sense, e.label,
       array_to_string(e.examples, E'\n') AS examples,
       NOT w.problems ? e.edit_id::text AS applies, w.problems ->> e.edit_id::text AS problem,
       e.edited_by, e.edited_at
FROM mpvsm_store.sense_edits e
JOIN mpvsm_store.model_names n ON n.name = e.model
JOIN mpvsm_store.edited_words w USING (model_id, word);
COMMENT ON VIEW mpvsm.sense_edits IS
'People''s edits of each model''s senses. Where one doesn''t apply to the published version, problem says why.';

CREATE OR REPLACE VIEW mpvsm.sense_changes WITH (security_invoker) AS
SELECT n.name AS model, v.version, c.word, c.change, c.sense_id, c.label, c.share, c.occurrences
FROM mpvsm_store.model_names n
JOIN mpvsm_store.model_versions v USING (model_id)
JOIN mpvsm_store.sense_changes c USING (model_id);
COMMENT ON VIEW mpvsm.sense_changes IS
'The senses that were new or retired when each model''s published version was trained. A retired sense is shown as it last was.';
