"""From the sky, as a telescope sees it, to equal-area pixels on the Sun with north up."""

import warnings
from typing import Any

import astropy.units as u
import numpy as np
import sunpy.map
from astropy.coordinates import SkyCoord
from astropy.utils import iers
from sunpy.coordinates import HeliographicStonyhurst

from flared.domain.arrays import Floats
from flared.domain.errors import DataError
from flared.domain.magnetograms import MEGAMETRES_PER_DEGREE

# The side in degrees of what is cut from a larger image: more than the largest region spans.
_SIDE = 24


def equal_area(
    values: Floats, header: dict[str, Any], centre: tuple[float, float] | None, name: str
) -> tuple[Floats, float, tuple[float, float]]:
    """The square about a latitude and a longitude, its pixel size, and that position."""
    with warnings.catch_warnings(action="ignore"), iers.conf.set_temp("auto_download", False):
        try:
            image = sunpy.map.Map(values, header)
            if centre is None and sunpy.map.contains_full_disk(image):
                raise DataError(
                    f"{name} shows the whole disk; give one region's SHARP, or tell "
                    "`flared predict` the region's --position"
                )
            frame = HeliographicStonyhurst(obstime=image.date, rsun=image.rsun_meters)
            middle = image.center.transform_to(frame)
            if centre:
                middle = SkyCoord(centre[1] * u.deg, centre[0] * u.deg, frame=frame)
            size = (image.scale[0] * u.pix / image.rsun_obs * image.rsun_meters).to_value(u.Mm)
            degrees = size / MEGAMETRES_PER_DEGREE
            side = round(_SIDE / degrees)
            target = sunpy.map.make_fitswcs_header(
                (side, side), middle, scale=[degrees] * 2 * u.deg / u.pix, projection_code="CEA"
            )
            cut = image.reproject_to(target).data
        except (
            ValueError,
            TypeError,
            KeyError,
            AttributeError,
            sunpy.map.MapMetaValidationError,
        ) as error:
            raise DataError(
                f"the keywords of {name} do not place it on the Sun: {error}"
            ) from error
    if np.isnan(cut).all():
        raise DataError(f"{name} shows nothing at that position")
    return cut.astype(np.float32), size, (middle.lat.deg, middle.lon.deg)
