import pytest

from flared.config.sources import SourceSettings
from flared.sources.archives.backfill import days_between, fill
from flared.sources.archives.catalogue import catalogue
from tests.support.mirror import Mirror


@pytest.fixture
def mirror(tmp_path):
    with Mirror(tmp_path / "mirror") as running:
        yield running


@pytest.fixture
def rests():
    return []


@pytest.fixture
def get(state, mirror, upstream, rests):
    """Back-fill one archive. Rests are noted, and not taken."""

    def get(name, first, last=None, url=mirror.url):
        settings = SourceSettings(jsoc={"url": upstream.url}, archives={"mirror": url})
        archive = catalogue(settings, state.clock)[name]
        return fill(state, archive, days_between(first, last or first), sleep=rests.append)

    return get
