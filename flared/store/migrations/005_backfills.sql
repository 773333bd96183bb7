-- The UT days for which a public archive has been read in full. `records` names the table that it
-- fills, and `nrt` tells the two SHARP series apart.
CREATE TABLE backfilled (
    records TEXT NOT NULL, nrt INTEGER NOT NULL, day INTEGER NOT NULL,
    PRIMARY KEY (records, nrt, day)
) WITHOUT ROWID;
