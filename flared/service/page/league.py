"""Which of the league's many contests the page shows."""

from flared.domain.targets import SWPC_TARGETS, Targets
from flared.service.page.regions import leading_class
from flared.verify.league import Contest, Standing


def headline_contests(standings: list[Standing], targets: Targets) -> dict[Contest, list[Standing]]:
    """The disk and the regions in the first window, and the daily forecast that SWPC also makes."""
    nearest = leading_class(targets), targets.windows[0]
    contests = (
        Contest("cycle", "disk", *nearest),
        Contest("cycle", "region", *nearest),
        Contest("daily", "disk", leading_class(SWPC_TARGETS), SWPC_TARGETS.windows[0]),
    )
    tables = {contest: [it for it in standings if it.contest == contest] for contest in contests}
    return {contest: table for contest, table in tables.items() if table}
