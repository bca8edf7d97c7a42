"""Times the first page of results in Chromium, with an empty cache, from the address to the last picture.

    python -m benchmarks.first_page LIBRARY QUERY...

Each query is new to the server, so it cuts every crop. The page's own files are counted too.
"""

import argparse
import shutil
import statistics
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from benchmarks.serving import load, server

DRAWN = "() => document.querySelector('.card') && [...document.images].every((image) => image.complete)"
COST = """() => {
    const all = [...performance.getEntriesByType('navigation'), ...performance.getEntriesByType('resource')];
    return [Math.max(...all.map((each) => each.responseEnd)), all.reduce((sum, each) => sum + each.transferSize, 0)];
}"""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library")
    parser.add_argument("queries", nargs="+")
    options = parser.parse_args()
    costs = []
    with server(options.library) as (address, _), sync_playwright() as playwright:
        load(address, ["lecture"], 5, lambda seconds: seconds < 4)  # until every process is up
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for query in options.queries:
            with browser.new_context() as context:
                page = context.new_page()
                page.goto(f"http://{address}/search?{urlencode({'q': query})}")
                page.wait_for_function(DRAWN)
                costs.append(page.evaluate(COST))
    for name, values, unit in zip(("Seconds", "Kilobytes"), zip(*costs, strict=True), (".2f", ".0f"), strict=True):
        print(f"{name}: median {statistics.median(values) / 1000:{unit}}, most {max(values) / 1000:{unit}}")


if __name__ == "__main__":
    main()
