"""The built-in feeds."""

from flared.plugin.hooks import Register, hookimpl


@hookimpl
def register_sources(register: Register) -> None:
    register("swpc_flux", "flared.sources.swpc.flux:FluxSource")
    register("swpc_flares", "flared.sources.swpc.flares:FlareSource")
    register("swpc_flare_regions", "flared.sources.swpc.reports:flare_regions")
    register("swpc_regions", "flared.sources.swpc.reports:regions")
    register("swpc_probabilities", "flared.sources.swpc.reports:probabilities")
    register("jsoc_sharp", "flared.sources.jsoc.sharp:SharpSource")
