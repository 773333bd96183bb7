"""How far back a snapshot can see.

A live cycle reads no more than this, so its cost does not grow with the store. A replay reads
more, and keeps to the same limits so that its forecasts are the same.
"""

from flared.domain.tables import FLARE_REGIONS, FLARES, FLUX, REGIONS, SHARP
from flared.domain.times import DAY

MAX_SHARP_WINDOW = 2 * DAY
MAX_SHARP_AGE = 2 * DAY
MAX_FLUX_WINDOW = 3 * DAY
MAX_FLARE_AGE = 120 * DAY
MAX_SUMMARY_AGE = 30 * DAY

LOOKBACK = {
    FLUX: MAX_FLUX_WINDOW + DAY // 2,
    SHARP: MAX_SHARP_WINDOW + MAX_SHARP_AGE + DAY // 24,
    FLARES: MAX_FLARE_AGE + DAY,
    FLARE_REGIONS: MAX_FLARE_AGE + DAY,
    REGIONS: MAX_SUMMARY_AGE + DAY,
}
