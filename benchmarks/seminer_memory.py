"""Peak memory of ``flared seminer`` on a solar cycle of five-minute flux.

The flux is simulated, so the scores mean nothing and are not shown. Arguments go to the command.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def simulated_flux() -> pd.DataFrame:
    times = pd.date_range("2008-12-01", "2019-12-01", freq="5min", tz="UTC", inclusive="left")
    cycle = np.sin(np.linspace(0, np.pi, len(times))) ** 2
    wander = lfilter([0.02], [1, -0.999], np.random.default_rng(0).normal(size=len(times)))
    return pd.DataFrame({"time": times, "xrsb": 10 ** (cycle + wander - 7.2), "scale": "true"})


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "archive")
        (archive / "xrs").mkdir(parents=True)
        flux = simulated_flux()
        flux.to_parquet(archive / "xrs" / "simulated.parquet")
        env = {**os.environ, "FLARED_STATE_DIR": str(Path(scratch, "state"))}
        flared = [sys.executable, "-m", "flared"]
        subprocess.run([*flared, "import", archive], env=env, check=True)
        command = [*flared, "seminer", "--target", "background", "--output", scratch, *sys.argv[1:]]
        process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("flared seminer failed")
    print(
        f"{len(flux):,} simulated readings: {usage.ru_maxrss * 1024 / 1e6:.0f} MB at the peak, "
        f"{usage.ru_utime + usage.ru_stime:.0f} s of CPU"
    )


if __name__ == "__main__":
    main()
