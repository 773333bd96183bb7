"""flared's speed beside the usual tools: ``python -m benchmarks [ROW…]``, or ``make bench``.

A row is a module of this package, named in ``ROWS``, with one generator::

    from benchmarks.harness.cases import Bench, Case, Figure, Race, close

    def cases(bench: Bench) -> Iterator[Case]:
        for count in bench.sizes(30, 20_000, quick=4):
            values = np.random.default_rng(count).normal(size=count)
            yield Race(
                work="Sums",
                size=f"{count:,} values",
                baseline="Python's sum",
                ours=partial(np.sum, values),
                theirs=partial(sum, values),
                check=close(atol=1e-9),
                target=10,
            )
        yield Figure("A start, to the first forecast", seconds, "s", limit=5)

A ``Race`` is timed by the harness, and goes in the table of ratios. A ``Figure`` is measured by the
row, with ``harness.timing.timed`` if it is a time, and goes in the table of what a user feels. Each
case is over before the next is asked for, so a row may hold a server or a folder in a ``with``.

Each row has a process of its own. There, and in any process that it starts, numpy, scikit-learn,
numba, torch and onnxruntime have ``bench.threads`` threads; pass that as any ``n_jobs``. A row runs
graphs on ``bench.runtime``, reads real data from ``bench.archive``, and raises ``SkippedError`` if
it lacks something else. With ``bench.quick`` it should take a second or two: the tests run that.
"""

ROWS = [
    "ss",
    "vstat",
    "svm",
    "tsf",
    "rocket",
    "graphs",
    "cnn",
    "field",
    "llm",
    "cycle",
    "replay",
    "sweep",
    "daemon",
]
# These take minutes, and run only when they are named.
LONG_ROWS = ["commands", "rebuild"]
