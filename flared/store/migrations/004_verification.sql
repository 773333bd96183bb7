-- Each UT day on which forecasts were issued. It is due for scoring while changes > seen.
CREATE TABLE issue_days (
    day INTEGER NOT NULL,
    schedule TEXT NOT NULL,
    changes INTEGER NOT NULL DEFAULT 1,
    seen INTEGER NOT NULL DEFAULT 0,
    scored_at INTEGER NOT NULL DEFAULT 0,
    reach INTEGER NOT NULL DEFAULT 0, -- the last time whose observations bear on its outcomes
    evidence TEXT NOT NULL DEFAULT '', -- a digest of those observations, as they were scored
    issues INTEGER NOT NULL DEFAULT 0, -- how many issue times it had
    PRIMARY KEY (day, schedule)
) WITHOUT ROWID;
INSERT INTO issue_days (day, schedule)
SELECT DISTINCT issued_at / 86400 * 86400, schedule FROM forecasts;

-- A set of models that answered the same samples.
CREATE TABLE cohorts (id INTEGER PRIMARY KEY, models TEXT NOT NULL UNIQUE /* JSON */);

CREATE TABLE tallies (
    day INTEGER NOT NULL,
    schedule TEXT NOT NULL,
    subject TEXT NOT NULL,
    class TEXT NOT NULL,
    "window" TEXT NOT NULL,
    model TEXT NOT NULL,
    cohort INTEGER NOT NULL REFERENCES cohorts,
    samples INTEGER NOT NULL,
    events INTEGER NOT NULL,
    expected REAL NOT NULL, -- the sum of the probabilities
    error REAL NOT NULL, -- the sum of the squared errors
    bins BLOB NOT NULL, -- see store.verification.BIN
    PRIMARY KEY (day, schedule, subject, class, "window", model, cohort)
) WITHOUT ROWID;

-- since and until span the observations and coverage that were stored after the scorer last looked.
-- store.revisions notes each batch of observations: a trigger on each row slows imports by a third.
-- revision counts rewrites of the tallies.
CREATE TABLE scoring (since INTEGER NOT NULL, until INTEGER NOT NULL, revision INTEGER NOT NULL);
INSERT INTO scoring VALUES (1 << 40, 0, 0);

CREATE TRIGGER forecast_stored AFTER INSERT ON forecasts BEGIN
    INSERT INTO issue_days (day, schedule) VALUES (new.issued_at / 86400 * 86400, new.schedule)
    ON CONFLICT DO UPDATE SET changes = changes + 1;
END;
CREATE TRIGGER coverage_stored AFTER INSERT ON coverage BEGIN
    UPDATE scoring SET since = min(since, new.start), until = max(until, new."end");
END;
CREATE TRIGGER coverage_grown AFTER UPDATE OF "end" ON coverage WHEN new."end" > old."end" BEGIN
    UPDATE scoring SET since = min(since, old."end"), until = max(until, new."end");
END;
