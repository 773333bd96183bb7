from functools import cache

import pytest

from flared.domain.magnetograms import VECTOR
from flared.sources.files.fits import joined, read_fits


@pytest.fixture(scope="session")
def sharp(real_data):
    """Reads the real frame of a record, such as ``377.20110215_020000``."""
    folder = real_data / "magnetograms" / "fits" / "sharp_cea"

    @cache
    def read(record, segments=VECTOR):
        names = [f"hmi.sharp_cea_720s.{record}_TAI.{it}.fits" for it in segments]
        return joined([read_fits(folder / it) for it in names])

    return read
