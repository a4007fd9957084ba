-- One space's part in one run of a task. It holds the recipe whole, so that it outlives the space.
CREATE TABLE wordstill.evaluation (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    evaluated_at timestamptz NOT NULL DEFAULT now(),     -- the same for all the spaces of a run
    task text NOT NULL,
    space text COLLATE "C" NOT NULL,
    settings jsonb NOT NULL,
    recipe jsonb NOT NULL
);

CREATE TABLE wordstill.evaluation_score (
    evaluation_id integer NOT NULL REFERENCES wordstill.evaluation ON DELETE CASCADE,
    dataset text NOT NULL,
    "group" text NOT NULL,
    metric text NOT NULL,
    value double precision,                      -- times 100; none if too few items could be scored
    low double precision,                        -- the 95% interval
    high double precision,
    items integer NOT NULL,
    coverage double precision NOT NULL,
    p double precision,                          -- against the run's first space
    note text,
    PRIMARY KEY (evaluation_id, dataset, "group", metric)
);

CREATE VIEW wordstill.evaluations AS
SELECT task, dataset, "group", space, metric, value, low, high, items, coverage, p, note,
       evaluated_at, settings, recipe
FROM wordstill.evaluation
JOIN wordstill.evaluation_score ON evaluation_id = id;
