"""The current-free field above a magnetogram."""

import math

from array_api_compat import array_namespace, device
from scipy.fft import next_fast_len

from flared.represent.field.arrays import Array

_DEAD = 30.0


def potential_field(bz: Array, layers: int) -> Array:
    """Shaped (3, layers, ny, nx), on cubic cells. Each Fourier mode decays as exp(-|k| z)."""
    xp = array_namespace(bz)
    ny, nx = bz.shape
    # The transform repeats the patch for ever. Empty margins keep the copies at a distance.
    rows, columns = (next_fast_len(it + max(ny, nx), real=True) for it in (ny, nx))
    ky = 2 * math.pi * xp.astype(xp.fft.fftfreq(rows, device=device(bz)), bz.dtype)[:, None]
    kx = 2 * math.pi * xp.astype(xp.fft.rfftfreq(columns, device=device(bz)), bz.dtype)[None, :]
    k = xp.sqrt(kx**2 + ky**2)
    spectrum = xp.fft.rfftn(bz, s=(rows, columns), axes=(0, 1))
    slope = -1j * spectrum / xp.where(k > 0, k, xp.ones_like(k))
    modes = xp.stack([kx * slope, ky * slope, spectrum])
    field = xp.empty((3, layers, ny, nx), dtype=bz.dtype, device=device(bz))
    for layer in range(layers):
        # Modes that have died away would be subnormal numbers, on which a CPU is very slow.
        faded = modes * xp.exp(-xp.clip(k * layer, max=_DEAD))
        patch_rows = xp.fft.ifft(faded, axis=1)[:, :ny, :]
        field[:, layer, ...] = xp.fft.irfft(patch_rows, n=columns, axis=2)[..., :nx]
    return field
