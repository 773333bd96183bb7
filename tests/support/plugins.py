"""Drop-ins for tests: sound ones, and broken ones of each kind."""

import textwrap

import psutil

from tests.support import ROOT

EXAMPLES = ROOT / "plugins"

CRASHES = {
    "raises": ("1 / 0", "ZeroDivisionError: division by zero"),
    "hangs": ("time.sleep(3600)", "deadline"),
    "exits": ("os._exit(3)", "exited with status 3"),
    "quits": ("sys.exit(4)", "SystemExit: 4"),
    "segfaults": ("ctypes.string_at(0)", "signal 11"),
    "eats": ("[bytearray(b'x') * 10**7 for _ in range(60)] and time.sleep(3600)", "MB of memory"),
}


def model_code(name, answer="0.25", *, at_import="", body=""):
    """A model that answers for the disk alone, and so needs no data."""
    return textwrap.dedent(f"""
        import ctypes, os, subprocess, sys, time
        import flared
        {at_import}

        class Model(flared.RegionModel):
            {body}
            def probability(self, region, flare_class, window):
                return None

            def disk_probability(self, regions, flare_class, window):
                return {answer}

        @flared.hookimpl
        def register_models(register):
            register({name!r}, Model)
    """)


def drop(folder, name, code):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.py"
    path.write_text(textwrap.dedent(code))
    return path


def drop_model(folder, name, answer="0.25", **parts):
    return drop(folder, name, model_code(name, answer, **parts))


def install(site, name, code):
    """As pip would install a package with a flared entry point."""
    drop(site / name, "__init__", code)
    (info := site / f"{name}-1.0.dist-info.part").mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[flared]\n{name} = {name}\n")
    info.rename(info.with_suffix(""))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE and process.is_running()
    except psutil.NoSuchProcess:
        return False
