import subprocess
import sys

PROGRAM = """
import threading, psutil
from flared.service.memory import keep_heap_small, release_free_memory

def fetch(together):
    body = b" " * 10_000_000
    together.wait()
    kept.append(body[:1000])

keep_heap_small()
kept, before = [], psutil.Process().memory_info().rss
for _ in range(3):
    together = threading.Barrier(8)
    threads = [threading.Thread(target=fetch, args=[together]) for _ in range(8)]
    [it.start() for it in threads]
    [it.join() for it in threads]
release_free_memory()
print((psutil.Process().memory_info().rss - before) / 1e6)
"""


def test_memory_that_large_answers_needed_is_given_back():
    megabytes = float(subprocess.check_output([sys.executable, "-c", PROGRAM], timeout=120))
    assert megabytes < 10
