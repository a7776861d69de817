-- What `mpvsm evaluate` found.

CREATE OR REPLACE VIEW mpvsm.evaluations WITH (security_invoker) AS
SELECT n.name AS model, v.version, e.dataset, e.kind, e.measure, e.metric, e.value, e.low, e.high,
       e.coverage, e.items, e.evaluated_at
FROM mpvsm_store.model_names n
JOIN mpvsm_store.model_versions v USING (model_id)
JOIN mpvsm_store.evaluations e USING (model_id);
COMMENT ON VIEW mpvsm.evaluations IS
'The latest result for each published model, set of human judgements, measure and metric. low and high bound a 95% bootstrap interval. coverage is the share of items that the model could answer. value is NULL where the metric is undefined.';
