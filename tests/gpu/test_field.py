import pytest

from benchmarks.low_lou import vector_error
from flared.represent.field.extrapolation import Extrapolation, extrapolate
from tests.support.fields import frame_of, twisted_region


# Rounding steers a search of dozens of steps, so the force-free fields agree less closely.
@pytest.mark.parametrize(("method", "error"), [("potential", 1e-4), ("nlfff", 0.01)])
def test_the_field_is_the_cpus(device, method, error):
    frame = frame_of(twisted_region()[:, 0])
    settings = Extrapolation(method=method, cell_size=1, height=23)
    cold = extrapolate(frame, settings, "cpu")
    warm = extrapolate(frame, settings, "cpu", cold)
    assert vector_error(extrapolate(frame, settings, device).b, cold.b) < error
    assert vector_error(extrapolate(frame, settings, device, cold).b, warm.b) < error
