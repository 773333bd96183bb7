-- A row is one revision of a record. Rows are only ever added, so that any earlier state of
-- knowledge can be read back. `assumed` marks an arrival time that was not observed.

CREATE TABLE flux (
    time INTEGER NOT NULL, satellite INTEGER NOT NULL,
    received_at INTEGER NOT NULL, assumed INTEGER NOT NULL,
    short REAL, long REAL,
    PRIMARY KEY (time, satellite, received_at)
) WITHOUT ROWID;

CREATE TABLE sharp (
    time INTEGER NOT NULL, nrt INTEGER NOT NULL, harp INTEGER NOT NULL,
    received_at INTEGER NOT NULL, assumed INTEGER NOT NULL,
    noaa TEXT NOT NULL, quality INTEGER,
    packed BLOB NOT NULL, -- little-endian float32, in the order of domain.sharp.KEYWORDS
    PRIMARY KEY (time, nrt, harp, received_at)
) WITHOUT ROWID;

-- Finds the newest live record without reading through years of imported ones.
CREATE INDEX sharp_nrt ON sharp (time) WHERE nrt = 1;

CREATE TABLE flares (
    time INTEGER NOT NULL,
    received_at INTEGER NOT NULL, assumed INTEGER NOT NULL,
    start INTEGER, peak INTEGER NOT NULL, "end" INTEGER, flux REAL NOT NULL,
    PRIMARY KEY (time, received_at)
) WITHOUT ROWID;

CREATE TABLE flare_regions (
    time INTEGER NOT NULL,
    received_at INTEGER NOT NULL, assumed INTEGER NOT NULL,
    noaa INTEGER NOT NULL,
    PRIMARY KEY (time, received_at)
) WITHOUT ROWID;

CREATE TABLE regions (
    time INTEGER NOT NULL, noaa INTEGER NOT NULL,
    received_at INTEGER NOT NULL, assumed INTEGER NOT NULL,
    latitude REAL, longitude REAL, carrington_longitude REAL, area REAL, extent REAL, spots REAL,
    mcintosh TEXT NOT NULL, hale TEXT NOT NULL, p_c REAL, p_m REAL, p_x REAL,
    PRIMARY KEY (time, noaa, received_at)
) WITHOUT ROWID;

CREATE TABLE swpc_forecasts (
    time INTEGER NOT NULL, lead_day INTEGER NOT NULL,
    received_at INTEGER NOT NULL, assumed INTEGER NOT NULL,
    p_c REAL, p_m REAL, p_x REAL,
    PRIMARY KEY (time, lead_day, received_at)
) WITHOUT ROWID;

CREATE TABLE coverage (
    start INTEGER NOT NULL, "end" INTEGER NOT NULL, min_flux REAL NOT NULL,
    received_at INTEGER NOT NULL, assumed INTEGER NOT NULL
);

-- The latest issue time. Records that arrive later within that second are stamped with the next.
CREATE TABLE seal (issued_at INTEGER NOT NULL);
INSERT INTO seal VALUES (0);
