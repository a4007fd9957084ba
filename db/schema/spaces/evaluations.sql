-- Each stored score, with the settings of its evaluation.
CREATE OR REPLACE VIEW wordstill.evaluations AS
SELECT task, dataset, "group", space, metric, value, low, high, items, coverage, p, note,
       evaluated_at, settings, recipe
FROM wordstill.evaluation
JOIN wordstill.evaluation_score ON evaluation_id = id;
