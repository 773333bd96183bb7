"""Facts about SHARP keywords."""

from flared.domain.times import MINUTE

CADENCE = 12 * MINUTE

# The keywords of JSOC's SHARP series that flared reads, in JSOC's units.
JSOC_KEYWORDS = (
    *("USFLUX", "TOTUSJH", "TOTUSJZ", "ABSNJZH", "SAVNCPP", "TOTPOT", "R_VALUE", "SHRGT45"),
    *("MEANGAM", "MEANGBT", "MEANGBZ", "MEANGBH", "MEANJZH", "MEANJZD", "MEANALP", "MEANPOT"),
    *("MEANSHR", "AREA", "AREA_ACR", "LAT_FWT", "LON_FWT"),
)
# SWAN-SF's other parameters, which no near-real-time series carries.
LORENTZ_KEYWORDS = ("TOTBSQ", "TOTFX", "TOTFY", "TOTFZ", "EPSX", "EPSY", "EPSZ")

# The store packs values in this order, so a change needs a migration.
KEYWORDS = JSOC_KEYWORDS + LORENTZ_KEYWORDS

QUALITY_NO_DATA = 0x8000_0000
# No data, stabiliser loop open, eclipse, poor quality. Nearly every near-real-time record has
# some other bit set, so demanding zero would reject them all.
QUALITY_UNUSABLE = QUALITY_NO_DATA | 0x4000 | 0x200 | 0x100 | 0x20

# Further from the central meridian, foreshortening makes the keywords meaningless.
USABLE_LONGITUDE = 70.0
