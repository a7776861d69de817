-- Tags are stored as arrays, by word and by stretch of the corpus. These lay them out as rows.

-- Every tag of a published model. Inlined, as is the next. The word is spelt as an index has it.
CREATE OR REPLACE FUNCTION mpvsm_store.published_tags()
RETURNS TABLE (
    model text, corpus text, word text, sense_id bigint, label text, probability real,
    start_char integer, end_char integer, corpus_id integer, document_id bigint, shard bigint,
    kept_columns jsonb)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT n.name, c.name, CASE WHEN t.word = '' THEN '' ELSE t.word COLLATE "default" END,
           nullif(u.sense_id, 0), s.label,
           u.probability, u.start_char, u.end_char, c.corpus_id, u.document_id, t.shard, c.kept_columns
    FROM mpvsm_store.model_names n
    JOIN mpvsm_store.model_versions v USING (model_id)
    JOIN mpvsm_store.corpus_versions c USING (corpus_id)
    JOIN mpvsm_store.tags t USING (model_id)
    CROSS JOIN unnest(t.document_ids, t.start_chars, t.end_chars, t.sense_ids, t.probabilities)
        AS u (document_id, start_char, end_char, sense_id, probability)
    LEFT JOIN LATERAL (SELECT label FROM mpvsm_store.senses
                       WHERE model_id = t.model_id AND sense_id = u.sense_id LIMIT 1) s ON true
$$;

-- The same, with what each one's document brings. The planner can't tell how many documents a
-- filter on a kept column leaves, so LIMIT stops it from reading the tags again for each.
CREATE OR REPLACE FUNCTION mpvsm_store.tag_rows()
RETURNS TABLE (
    model text, corpus text, document text, word text, sense_id bigint, label text,
    probability real, start_char integer, end_char integer, date timestamptz, month date,
    document_id bigint, kept jsonb, kept_columns jsonb)
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT t.model, t.corpus, d.document, t.word, t.sense_id, t.label, t.probability, t.start_char,
           t.end_char, d.date, date_trunc('month', d.date AT TIME ZONE 'UTC')::date, t.document_id,
           d.kept, t.kept_columns
    FROM mpvsm_store.published_tags() t,
    LATERAL (SELECT document, date, kept FROM mpvsm_store.documents
             WHERE corpus_id = t.corpus_id AND document_id = t.document_id LIMIT 1) d
$$;

-- A kept value whose column had another type when it was loaded. NULL if it doesn't convert.
CREATE OR REPLACE FUNCTION mpvsm_store.converted(value text, INOUT result anyelement)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    result := value;
EXCEPTION WHEN data_exception OR integrity_constraint_violation THEN
    RETURN;
END $$;

-- The shard leads from one document to its tags. As equalities, the last two conditions would
-- look so selective that the planner would go that way for every document.
CREATE OR REPLACE VIEW mpvsm.sense_tags WITH (security_invoker) AS
SELECT t.model, t.corpus, d.document, t.word, t.sense_id, t.label, t.probability, t.start_char,
       t.end_char
FROM mpvsm_store.published_tags() t JOIN mpvsm_store.documents d
  ON d.document_id = t.document_id AND d.corpus_id BETWEEN t.corpus_id AND t.corpus_id
 AND t.shard BETWEEN d.document_id >> 20 AND d.document_id >> 20;
COMMENT ON VIEW mpvsm.sense_tags IS
'Each occurrence of a tagged word. Where the evidence is thin, sense_id and label are NULL; probability is always the likeliest sense''s.';

CREATE OR REPLACE VIEW mpvsm.sense_trends WITH (security_invoker) AS
SELECT n.name AS model, c.name AS corpus, t.word, nullif(u.sense_id, 0) AS sense_id, s.label, u.month,
       u.occurrences, u.documents
FROM mpvsm_store.model_names n
JOIN mpvsm_store.model_versions v USING (model_id)
JOIN mpvsm_store.corpus_versions c USING (corpus_id)
JOIN mpvsm_store.tagged_words t USING (model_id)
CROSS JOIN unnest(t.sense_ids, t.months, t.occurrences, t.documents)
    AS u (sense_id, month, occurrences, documents)
LEFT JOIN LATERAL (SELECT label FROM mpvsm_store.senses
                   WHERE model_id = t.model_id AND sense_id = u.sense_id LIMIT 1) s ON true;
COMMENT ON VIEW mpvsm.sense_trends IS
'Tags counted by word, sense and month. month is its first day, in UTC, and NULL for documents without a date.';

CREATE OR REPLACE VIEW mpvsm.tagged_words WITH (security_invoker) AS
SELECT n.name AS model, t.word, t.min_probability, t.is_stale
FROM mpvsm_store.model_names n JOIN mpvsm_store.tagged_words t USING (model_id);
COMMENT ON VIEW mpvsm.tagged_words IS
'The words that each model tags. is_stale marks those whose senses were edited since: `mpvsm tag --refresh` tags them again.';

CREATE OR REPLACE VIEW mpvsm.corpus_views WITH (security_invoker) AS
SELECT corpus, view_name, is_current FROM mpvsm_store.corpus_views;
COMMENT ON VIEW mpvsm.corpus_views IS
'The view in this schema that shows each corpus''s tags with its date and kept columns. One that is not current has earlier columns, and stays while something depends on it.';
