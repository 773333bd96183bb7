"""The harness's own record of what was committed. It reads the file, and uses none of the store."""

import sqlite3
from contextlib import closing

_ALERTS = "SELECT number, id, message FROM alerts WHERE number > ? ORDER BY number"
_FORECASTS = "SELECT rowid, * FROM forecasts WHERE rowid > ? ORDER BY rowid"


class Ledger:
    """Each row is kept as it was when first seen."""

    def __init__(self, path):
        self._path = path
        self.alerts = []
        self.forecasts = []
        self.true_time_of = {}

    def update(self, now):
        alerts = self.query(_ALERTS, self.alerts[-1][0] if self.alerts else 0)
        self.true_time_of |= {id: now for _, id, _ in alerts}
        self.alerts += alerts
        self.forecasts += self.query(_FORECASTS, self.forecasts[-1][0] if self.forecasts else 0)

    def lost_or_rewritten(self):
        stored = {*self.query(_ALERTS, 0), *self.query(_FORECASTS, 0)}
        return [it[:4] for it in (*self.alerts, *self.forecasts) if it not in stored]

    def query(self, statement, *parameters):
        # Read-only and short-lived, so that it repairs nothing that a kill has left for the daemon.
        with closing(sqlite3.connect(f"file:{self._path}?mode=ro", uri=True, timeout=30)) as file:
            return file.execute(statement, parameters).fetchall()
