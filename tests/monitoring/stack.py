"""The files in monitoring/, and the queries that Grafana would send."""

import json
import re

import requests
from ruamel.yaml import YAML

from tests.support import ROOT

MONITORING = ROOT / "monitoring"


def read(name):
    return YAML(typ="safe").load(MONITORING / name)


def board(name):
    return json.loads((MONITORING / "grafana" / "dashboards" / f"{name}.json").read_text())


def ask(prometheus, endpoint, **parameters):
    reply = requests.get(f"{prometheus}/api/v1/{endpoint}", parameters, timeout=60).json()
    assert reply["status"] == "success", (reply["error"], parameters)
    return reply["data"]


def panel_results(prometheus, dashboard, start, end, step):
    """The series of each query, by panel and legend, with every menu at its default."""
    values = {"__interval": f"{step}s", "__rate_interval": f"{4 * step}s"}
    for menu in (it for it in dashboard["templating"]["list"] if it["type"] == "query"):
        selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", menu["query"]).groups()
        options = ask(prometheus, f"label/{label}/values", **{"match[]": selector})
        wanted = menu.get("current", {}).get("value")
        values[menu["name"]] = wanted if wanted in options else next(iter(options), "")

    def run(target):
        query = re.sub(r"\$(\w+)", lambda it: values[it[1]], target["expr"])
        if target["instant"]:
            return ask(prometheus, "query", query=query, time=end)["result"]
        return ask(prometheus, "query_range", query=query, start=start, end=end, step=step)[
            "result"
        ]

    return {
        (panel["title"], target["legendFormat"]): run(target)
        for panel in dashboard["panels"]
        for target in panel["targets"]
    }
