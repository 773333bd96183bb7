-- One packed record for each cycle and model: a row for each probability would be 25 million a year.
CREATE TABLE forecasts (
    schedule TEXT NOT NULL,
    issued_at INTEGER NOT NULL,
    model TEXT NOT NULL,
    version TEXT NOT NULL,
    packed BLOB NOT NULL, -- zlib-compressed JSON
    UNIQUE (schedule, issued_at, model)
);
