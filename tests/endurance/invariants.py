"""What must hold after a run. Each function returns what breaks its rule."""

import json
from collections import Counter, defaultdict
from statistics import median

from flared.domain.alerts import LEVELS
from flared.domain.arrivals import DELAYS
from flared.domain.tables import FLARES, FLUX, SHARP
from flared.domain.times import DAY, HOUR, MINUTE, format_time, parse_time
from tests.endurance.driven import Usage
from tests.endurance.plan import START

BIG_FLUX = 1e-5
_ALLOWED_GROWTH = Usage(megabytes=10, threads=2, descriptors=4)


def nothing_committed_is_lost_or_rewritten(run):
    stored = set(run.ledger.query("SELECT model, issued_at FROM forecasts"))
    return run.ledger.lost_or_rewritten() + sorted(run.served - stored)


def each_sink_gets_every_alert_in_order(run):
    committed = [id for _, id, _ in run.ledger.alerts]
    return [
        f"{name} got {len(got)} of {len(committed)}, or not in order"
        for name, sink in (("steady", run.steady), ("flaky", run.flaky))
        if (got := list(dict.fromkeys(it["id"] for it in sink.messages))) != committed
    ]


def a_repeated_delivery_says_the_same(run):
    versions = defaultdict(set)
    for message in (*run.steady.attempts, *run.flaky.attempts):
        facts = {key: it for key, it in message.items() if key not in ("expired", "summary")}
        versions[message["id"]].add(json.dumps(facts))
    return [id for id, it in versions.items() if len(it) > 1]


def no_flare_is_repeated_under_a_new_id(run):
    ids = defaultdict(list)
    for it in _messages(run, "observed"):
        ids[it["state"], it["class"], it["time"]].append(it["id"])
        if it["state"] == "resolved":
            ids[it["class"], it["evidence"].get("peak") or it["id"]].append(it["id"])
    return [it for it in ids.values() if len(it) > 1]


def no_warning_is_repeated_under_a_new_id(run):
    """A second episode for a place follows the end of the first by its own, newer forecast."""
    episodes, problems = defaultdict(list), []
    for it in _messages(run, "forecast"):
        episodes[it["episode"]].append(it)
    latest = {}
    for messages in episodes.values():
        first, last = messages[0], messages[-1]
        for place in {first["subject"], *first["evidence"]["noaa"]}:
            before = latest.get(place)
            if before and (before["state"] != "resolved" or before["time"] > first["time"]):
                problems.append(f"{first['id']} repeats {before['episode']}")
            latest[place] = last
    return problems


def no_warning_begins_or_ends_on_a_wrong_date(run):
    """It would rest on an old Sun or on none. An error of an hour changes little."""
    return [
        f"{it['id']}, of {it['time']}, was made at {format_time(made)}"
        for it in _messages(run, "forecast")
        if it["evidence"]["reason"] != "unconfirmed"
        and abs((made := run.ledger.true_time_of[it["id"]]) - parse_time(it["time"])) > 2 * HOUR
    ]


def each_big_flare_is_alerted_once(run):
    """By one episode, which fires once at the flare's level. Flares that overlap may share it."""
    spans, fired = {}, Counter()
    for it in _messages(run, "observed"):
        fired[it["episode"], it["class"]] += it["state"] == "firing"
        if it["evidence"].get("end"):
            spans[it["episode"]] = [parse_time(it["evidence"][key]) for key in ("start", "end")]
    problems = []
    for peak, flux in big_flares(run):
        level = str(max(it for it in LEVELS if it.flux <= flux))
        counts = [fired[id, level] for id, (start, end) in spans.items() if start < peak <= end]
        if counts != [1]:
            problems.append(
                f"the {flux:.1e} flare of {format_time(peak)} fired {counts} at {level}"
            )
    return problems


def watched_flares_are_alerted_at_the_poll_that_shows_them(run):
    problems = [it for it, count in run.counts.items() if it.startswith("alerts waited") and count]
    for peak in run.plan.watched:
        flux = run.sky(FLUX, peak - 10 * MINUTE, peak)
        crossing = int(flux["time"][flux["long"] >= LEVELS[-1].flux].min())
        made = [
            run.ledger.true_time_of[it["id"]]
            for it in _messages(run, "observed")
            if (it["state"], it["class"], it["time"]) == ("firing", "X1", format_time(crossing))
        ]
        if made != [crossing + DELAYS[FLUX]]:
            problems.append(f"X1 at {format_time(crossing)} fired at {[*map(format_time, made)]}")
    return problems


def feeds_are_caught_up(run):
    """Counting only what a forecast can see: records that are stamped as having arrived."""
    period, problems = (START - 3 * DAY, run.plan.end - 2 * HOUR), []
    for table, key in ((SHARP, ["time", "harp"]), (FLUX, ["time"])):
        held = f"SELECT {', '.join(key)} FROM {table.name} WHERE time >= ? AND received_at <= ?"
        published = set(run.sky(table, *period)[key].itertuples(index=False, name=None))
        if missing := published - set(run.ledger.query(held, period[0], run.clock.now + 1)):
            first, last = (format_time(it(missing)[0]) for it in (min, max))
            problems.append(f"{len(missing)} {table.name} records, from {first} to {last}")
    return problems


def forecasts_go_on(run):
    """Within one interval of any moment at which the disk, the clock and the process allow."""
    plan, every = run.plan, run.plan.size.forecast_every
    issued = [it[2] for it in run.ledger.forecasts if it[1] == "cycle" and it[3] == "consensus"]
    hindered = {
        now
        for now in plan.steps
        if any(it.down or it.full_disk or it.clock for it in plan.faults_at(now))
    }
    return [
        f"no forecast after {format_time(now)}"
        for now in range(plan.steps[0], plan.end - every, plan.size.step)
        if not any(now <= it <= now + every for it in (*issued, *hindered))
    ]


def the_database_is_sound(run):
    found = run.ledger.query("PRAGMA integrity_check") + run.ledger.query(
        "PRAGMA foreign_key_check"
    )
    return [it for it in found if it != ("ok",)]


def every_failure_was_foreseen(run):
    lines = run.log.splitlines()
    return sorted({lines[row - 1][21:] for row, it in enumerate(lines) if "Traceback" in it})


def usage_stays_flat(run):
    if not run.plan.size.kill_free:
        return []
    _, early, _, late = usage_by_quarter(run)
    return [
        f"{name} grew from {before:g} to {after:g}"
        for name, before, after, most in zip(
            Usage._fields, early, late, _ALLOWED_GROWTH, strict=True
        )
        if after - before > most
    ]


def the_faults_took_effect(run):
    signs = ("disk", "over the limit", "no whole answer", "not whole JSON", "sink flaky will retry")
    problems = [f"the log never says {it!r}" for it in signs if it not in run.log]
    planned = {fault.name for fault, _ in run.plan.spells}
    problems += [f"no room for {it.name}" for it in run.plan.size.faults if it.name not in planned]
    return problems + ["no kill fell in a write"] * (not run.counts["kills in a write"])


INVARIANTS = (
    nothing_committed_is_lost_or_rewritten,
    each_sink_gets_every_alert_in_order,
    a_repeated_delivery_says_the_same,
    no_flare_is_repeated_under_a_new_id,
    no_warning_is_repeated_under_a_new_id,
    no_warning_begins_or_ends_on_a_wrong_date,
    each_big_flare_is_alerted_once,
    watched_flares_are_alerted_at_the_poll_that_shows_them,
    feeds_are_caught_up,
    forecasts_go_on,
    the_database_is_sound,
    every_failure_was_foreseen,
    usage_stays_flat,
    the_faults_took_effect,
)


def violations(run):
    return {it.__name__: found for it in INVARIANTS if (found := it(run))}


def big_flares(run):
    flares = run.sky(FLARES, START, run.plan.end - HOUR)
    return flares[flares["flux"] >= BIG_FLUX][["peak", "flux"]].to_numpy().tolist()


def usage_by_quarter(run):
    """Medians over the kill-free stretch."""
    size = len(run.usage) // 4
    quarters = (run.usage[it * size : (it + 1) * size] for it in range(4))
    return [Usage(*map(median, zip(*it, strict=True))) for it in quarters]


def _messages(run, kind):
    return [*{it["id"]: it for it in run.steady.messages if it["kind"] == kind}.values()]
