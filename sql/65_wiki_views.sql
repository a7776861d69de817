-- What a MediaWiki dump holds besides its text. Titles carry no namespace prefix.

CREATE OR REPLACE VIEW mpvsm.wiki_pages WITH (security_invoker) AS
SELECT c.name AS corpus, p.title, p.namespace, p.redirect_to, p.resolves_to
FROM mpvsm_store.corpus_versions c JOIN mpvsm_store.wiki_pages p USING (corpus_id)
WHERE c.is_current;
COMMENT ON VIEW mpvsm.wiki_pages IS
'Articles (namespace 0), category pages (14) and redirects. resolves_to is where a chain of redirects ends, and NULL for a loop.';

CREATE OR REPLACE VIEW mpvsm.wiki_links WITH (security_invoker) AS
SELECT c.name AS corpus, d.document, d.title AS source,
       coalesce(redirect.resolves_to, l.target) AS target, l.anchor, l.start_char, l.end_char
FROM mpvsm_store.corpus_versions c
JOIN mpvsm_store.wiki_links l USING (corpus_id)
JOIN mpvsm_store.documents d USING (corpus_id, document_id)
LEFT JOIN mpvsm_store.wiki_pages redirect
    ON redirect.corpus_id = l.corpus_id AND redirect.title = l.target
   AND redirect.namespace = 0 AND redirect.resolves_to IS NOT NULL
WHERE c.is_current;
COMMENT ON VIEW mpvsm.wiki_links IS
'Each link in an article''s text, with its target resolved through redirects.';

CREATE OR REPLACE VIEW mpvsm.wiki_categories WITH (security_invoker) AS
SELECT c.name AS corpus, d.document, d.title, k.category
FROM mpvsm_store.corpus_versions c
JOIN mpvsm_store.wiki_categories k USING (corpus_id)
JOIN mpvsm_store.documents d USING (corpus_id, document_id)
WHERE c.is_current;
COMMENT ON VIEW mpvsm.wiki_categories IS 'The categories that each article''s wikitext names.';

CREATE OR REPLACE VIEW mpvsm.wiki_category_edges WITH (security_invoker) AS
SELECT c.name AS corpus, p.title AS category, k.category AS parent
FROM mpvsm_store.corpus_versions c
JOIN mpvsm_store.wiki_categories k USING (corpus_id)
JOIN mpvsm_store.wiki_pages p USING (corpus_id, document_id)
WHERE c.is_current AND p.namespace = 14;
COMMENT ON VIEW mpvsm.wiki_category_edges IS 'Each category''s parents. The graph may have cycles.';
