"""The built-in representations."""

from flared.plugin.hooks import Register, hookimpl


@hookimpl
def register_representations(register: Register) -> None:
    register("vlt", "flared.represent.vectors:LastValues")
    register("vstat", "flared.represent.vectors:Statistics")
    register("ss", "flared.represent.sequences:Sequences")
    register("intervals", "flared.represent.intervals:Intervals")
    register("relief", "flared.represent.relief:Relief")
    register("starminer", "flared.represent.starminer:StarMiner")
    register("rocket", "flared.represent.rocket:Rocket")
    register("minirocket", "flared.represent.minirocket:MiniRocket")
    register("shapelets", "flared.represent.shapelets:Shapelets")
    register("correlation-graph", "flared.represent.networks:CorrelationGraph")
    register("distance-graph", "flared.represent.networks:DistanceGraph")
    register("degrees", "flared.represent.networks:Degrees")
    register("eigenmap", "flared.represent.networks:Eigenmap")
    register("node2vec", "flared.represent.node2vec:Node2Vec")
