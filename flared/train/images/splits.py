"""Training, validation and test samples that share no region."""

from typing import TYPE_CHECKING, NamedTuple, Self

import pandas as pd
from pydantic import model_validator

from flared.config.fields import Section, Time

if TYPE_CHECKING:
    from flared.train.images.sets import ImageSet

_TRAINING_SHARE, _BEFORE_TEST_SHARE = 0.6, 0.8
_VALIDATION_MONTHS, _TEST_MONTHS = (9, 10), (11, 12)


class Split(NamedTuple):
    training: "ImageSet"
    validation: "ImageSet"
    test: "ImageSet"


class SplitRule(Section):
    """By time. Without dates, validation and test each take about a fifth of the samples.

    ``by_month`` instead goes by the month in which a region first appears, in every year:
    September and October validate, and November and December test.
    """

    validation_from: Time | None = None
    test_from: Time | None = None
    by_month: bool = False

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.by_month and (self.validation_from or self.test_from):
            raise ValueError("give either dates or by_month")
        if self.validation_from and self.test_from and self.test_from <= self.validation_from:
            raise ValueError("test_from must be later than validation_from")
        return self

    def of(self, images: "ImageSet") -> Split:
        times = images.samples["issued_at"]
        if self.by_month:
            first_seen = times.groupby(images.samples["region"]).transform("min")
            month = first_seen.astype("datetime64[s]").dt.month
            validation, test = month.isin(_VALIDATION_MONTHS), month.isin(_TEST_MONTHS)
            return Split(*map(images.where, (~validation & ~test, validation, test)))
        later = times[times >= self.validation_from] if self.validation_from else times
        share = 0.5 if self.validation_from else _BEFORE_TEST_SHARE
        test_from = self.test_from or _quantile(later, share)
        earlier, test_set = images.split(test_from)
        validation_from = self.validation_from or _quantile(
            times[times < test_from], _TRAINING_SHARE / _BEFORE_TEST_SHARE
        )
        return Split(*earlier.split(validation_from), test_set)


def _quantile(times: pd.Series, share: float) -> int:
    return int(times.quantile(share)) if len(times) else 0
