-- Every message, in the order in which it was made. A stored message is never rewritten.
CREATE TABLE alerts (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    episode TEXT NOT NULL,
    made_at INTEGER NOT NULL,
    message TEXT NOT NULL -- JSON
);
CREATE INDEX alerts_by_episode ON alerts (episode);

-- What the rules remember of each flare and warning.
CREATE TABLE episodes (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    open INTEGER NOT NULL,
    peak INTEGER, -- of a flare
    checked_at INTEGER NOT NULL,
    memory TEXT NOT NULL -- JSON
) WITHOUT ROWID;
CREATE INDEX open_episodes ON episodes (kind) WHERE open;
CREATE INDEX episodes_by_peak ON episodes (peak);

-- How far the flux has been searched for flares. It has no row until flux first arrives.
CREATE TABLE flux_watch (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    began INTEGER NOT NULL, newest INTEGER NOT NULL, looked_at INTEGER NOT NULL
);

-- What each sink has yet to get. A message that was set aside stays, with its refusal.
CREATE TABLE outbox (
    sink TEXT NOT NULL,
    number INTEGER NOT NULL REFERENCES alerts,
    refusal TEXT,
    PRIMARY KEY (sink, number)
) WITHOUT ROWID;

CREATE TABLE sinks (
    name TEXT PRIMARY KEY,
    delivered INTEGER NOT NULL, failed INTEGER NOT NULL, last_error TEXT
) WITHOUT ROWID;
