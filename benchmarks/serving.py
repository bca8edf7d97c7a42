"""Loads ``courselens serve`` with text searches at a steady rate, at rest and across a reindex.

    python -m benchmarks.serving LIBRARY [--regions N] [--rate R] [--seconds S]

LIBRARY is filled as by `benchmarks.scale`. Requests are sent on a timetable, whether or not earlier ones have been
answered, and each is timed from when it was due. The same searches as calls in Python stand beside them.
"""

import argparse
import itertools
import os
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import numpy as np

from benchmarks.processes import COURSELENS
from benchmarks.scale import questions, timed
from benchmarks.scale_library import build
from courselens.finding import Question, Searcher
from courselens.settings import load_settings
from pipeline_lib.models.runtime import limit_threads

CONNECTIONS = 64


@contextmanager
def server(library, **variables):
    """Serve a library, and give the address and the process's id."""
    with tempfile.TemporaryDirectory() as data:
        command, variables["XDG_DATA_HOME"] = [*COURSELENS, "serve", "--library", library, "--port", "0"], data
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | variables) as process:
            try:
                yield urlsplit(process.stderr.readline().split()[1].rstrip(".")).netloc, process.pid
            finally:
                process.terminate()


def load(address, texts, rate, going):
    """Return the median and 95th percentile in milliseconds, the requests, and those that failed or found nothing."""
    own = threading.local()

    def ask(text, due):
        for _ in range(2):  # the server closes a connection that has been idle
            own.connection = getattr(own, "connection", None) or HTTPConnection(address)
            try:
                own.connection.request("GET", f"/api/search?{urlencode({'q': text})}")
                answer = own.connection.getresponse()
                return b'"id"' in answer.read() and answer.status == 200, time.monotonic() - due
            except ConnectionError:
                own.connection = None
        return False, time.monotonic() - due

    began, asked = time.monotonic(), []
    with ThreadPoolExecutor(CONNECTIONS) as threads:
        for number, text in enumerate(itertools.cycle(texts)):
            if not going(number / rate):
                break
            time.sleep(max((due := began + number / rate) - time.monotonic(), 0))
            asked.append(threads.submit(ask, text, due))
    fine, seconds = zip(*(each.result() for each in asked), strict=True)
    return *(1000 * np.percentile(seconds, (50, 95))), len(fine), fine.count(False)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library")
    parser.add_argument("--regions", type=int, default=100_000)
    parser.add_argument("--rate", type=float, default=100)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    settings = load_settings(library=options.library)
    list(build(settings, options.regions))
    texts = questions(settings, options.regions, int(options.rate * options.seconds))[0]
    limit_threads(1)
    searcher = Searcher(settings)
    searcher.edition().prepare()
    direct = timed(lambda text: bool(searcher.view().search(Question(text)).hits), texts[:300])
    with server(options.library) as (address, _):
        load(address, texts[::-1], 10, lambda seconds: seconds < 5)  # until every process is up
        rows = {"At rest": load(address, texts, options.rate, lambda seconds: seconds < options.seconds)}
        with subprocess.Popen([*COURSELENS, "reindex", "--library", options.library], stdout=subprocess.DEVNULL) as job:
            ended = []

            def going(seconds):
                if not ended and job.poll() is not None:
                    ended.append(seconds)
                return not ended or seconds < ended[0] + 3

            rows["Across a reindex"] = load(address, texts, options.rate, going)
    print(f"| {options.rate:.0f} requests a second | Median ms | 95th percentile | Requests | Errors |\n{'|---' * 5}|")
    for name, (median, slow, count, errors) in rows.items():
        print(f"| {name} | {median:.1f} | {slow:.1f} | {count} | {errors} |")
    print(f"| In Python, one at a time | {direct[0]:.1f} | {direct[1]:.1f} | | |")
    if job.returncode:
        raise SystemExit("the reindex failed")


if __name__ == "__main__":
    main()
