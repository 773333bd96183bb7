"""What live verification costs, and how often its alarms would have sounded on real history.

Run from the repository's root, on a scratch state folder that has the archive imported:
python -m benchmarks.verification STATE_DIR. It stores forecasts there.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.growth import table_bytes
from flared.config.settings import ForecastSettings, Settings
from flared.domain.forecasts import Forecasts
from flared.domain.targets import SWPC_TARGETS, Targets
from flared.domain.times import DAY, HOUR, MINUTE, parse_time
from flared.forecast.batches import snapshots
from flared.forecast.issuing import issue
from flared.forecast.lineup import chosen_models
from flared.plugin.registry import Registry
from flared.store.forecasts import Schedule
from flared.store.state import State
from flared.verify.calibration import slip
from flared.verify.drift import drift, profile
from flared.verify.league import league_table
from flared.verify.live import due_days, score_day
from tests.support import FakeClock

APRIL, APRIL_DAYS = parse_time("2026-04-18"), 2
START, END = parse_time("2011-01-01"), parse_time("2016-01-01")


def timed(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def store_forecasts(
    state: State, names: list[str], times: np.ndarray, targets: Targets, schedule: Schedule
) -> None:
    models = chosen_models(
        names, Settings(state_dir=state.folder, device="cpu"), Registry.built_in()
    )
    for snapshot in snapshots(state.observations, times):
        for name, model in models.items():
            batch = issue(name, model, snapshot, targets)
            with state.database.writing():
                for issued_at in snapshot.issue_times.tolist():
                    state.forecasts.save(issued_at, _issued_at(batch, issued_at), schedule)


def _issued_at(batch: Forecasts, issued_at: int) -> Forecasts:
    rows = (batch.samples["issued_at"] == issued_at).to_numpy()
    return replace(batch, samples=batch.samples[rows], probability=batch.probability[rows])


def score(state: State) -> None:
    for day in due_days(state):
        score_day(state, day)


def report_costs(state: State, clock: FakeClock) -> None:
    cycles = np.arange(APRIL, APRIL + APRIL_DAYS * DAY, 12 * MINUTE)
    store_forecasts(state, [], cycles, ForecastSettings().targets, "cycle")
    store_forecasts(state, [], cycles[cycles % DAY == 22 * HOUR], SWPC_TARGETS, "daily")
    print(f"scoring a day: {timed(lambda: score(state)) / APRIL_DAYS:.2f} s")
    with state.database.writing() as connection:
        for table in ("tallies", "issue_days"):
            connection.execute(f"CREATE TEMP TABLE copy AS SELECT * FROM {table}")
            for _ in range(90 // APRIL_DAYS - 1):
                connection.execute("UPDATE copy SET day = day - ?", (APRIL_DAYS * DAY,))
                connection.execute(f"INSERT INTO {table} SELECT * FROM copy")
            connection.execute("DROP TABLE copy")
    print(f"tallies: {table_bytes(state)['tallies'] / 90 * 365.25 / 1e6:.0f} MB a year")
    clock.now = APRIL + APRIL_DAYS * DAY
    first, again = (timed(lambda: league_table(state, "consensus")) for _ in range(2))
    print(f"the table of 90 such days: {first * 1e3:.0f} ms, then {again * 1e3:.2f} ms")


def report_alarms(state: State, clock: FakeClock) -> None:
    store = state.observations
    training = profile(store, START, END)
    weeks = [drift(store, training, it).decades for it in range(START, END, 7 * DAY)]
    worst = np.array([max(map(abs, it.values())) for it in weeks if it])
    print(f"weeks with drift beyond 0.6: {(worst > 0.6).sum()} of {len(worst)}")
    april = drift(store, training, parse_time("2026-04-23")).decades
    print(f"the largest drift in April 2026: {max(map(abs, april.values())):.2f}")

    times = np.arange(START + 22 * HOUR, END, DAY)
    store_forecasts(state, ["consensus"], times, SWPC_TARGETS, "daily")
    score(state)
    slips: dict[str, list[float]] = {}
    for clock.now in range(START + 90 * DAY, END, 90 * DAY):
        for it in league_table(state, "consensus"):
            if it.calibration.slip is not None:
                slips.setdefault(it.model, []).append(abs(it.calibration.slip))
    for model, found in slips.items():
        print(f"{model}: slips beyond 3 in {sum(it > 3 for it in found)} of {len(found)} standings")

    tallies = state.verification.tallies(START, END)
    ours = tallies.query("model == 'consensus' and subject == 'disk' and window == '2h-26h'")
    days = ours[ours["class"] == "M1"].groupby("day")[["samples", "events", "expected"]].sum()
    periods = [days.iloc[it : it + 90].to_numpy().T for it in range(0, len(days) - 90, 90)]
    caught = sum(abs(slip(n, events, expected / 4) or 0) > 3 for n, events, expected in periods)
    print(f"a quarter of each day-1 M1 probability slips in {caught} of {len(periods)} periods")


def main() -> None:
    clock = FakeClock(time.time())
    state = State(Path(sys.argv[1]), clock)
    report_costs(state, clock)
    clock.now = time.time()
    report_alarms(state, clock)


if __name__ == "__main__":
    main()
