"""NOAA region numbers, which SWPC prints with four digits."""

from flared.domain.times import DAY, parse_time

REGION_MODULUS = 10_000

_FIRST_ROLL_OVER = parse_time("2002-06-14")
_REGIONS_PER_DAY = 0.55
# In regions. The date of the first roll-over is known, and those of later ones are a guess.
_NEAR_FIRST_ROLL_OVER = 20
_NEAR_ROLL_OVER = 2000


def noaa_number(number: int, time: int) -> int | None:
    """The whole number of a region that SWPC gives modulo 10000: the likeliest for its date.

    The count need only be guessed to within 5000, which is two solar cycles' worth. A negative
    number means no region, and so does zero, except around a roll-over.
    """
    if number >= REGION_MODULUS:
        return number
    if number < 0:
        return None
    expected = expected_noaa_number(time)
    whole = number + REGION_MODULUS * round((expected - number) / REGION_MODULUS)
    near = _NEAR_FIRST_ROLL_OVER if whole == REGION_MODULUS else _NEAR_ROLL_OVER
    return whole if number or abs(whole - expected) < near else None


def expected_noaa_number(time: int) -> int:
    return REGION_MODULUS + round((time - _FIRST_ROLL_OVER) / DAY * _REGIONS_PER_DAY)
