"""Prints the seconds that each of some requests takes: ``python client.py COUNT URL``."""

import random
import sys
import time
from urllib.request import ProxyHandler, build_opener

if __name__ == "__main__":
    opener = build_opener(ProxyHandler({}))
    for _ in range(int(sys.argv[1])):
        # So that requests meet every part of a cycle.
        time.sleep(random.uniform(0, 0.05))
        started = time.perf_counter()
        opener.open(sys.argv[2]).read()
        print(time.perf_counter() - started)
