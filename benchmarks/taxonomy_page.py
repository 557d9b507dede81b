"""Time the Taxonomy page in Chromium, from each click to the redrawn screen.

    python -m benchmarks.taxonomy_page PROJECT [--clicks 60]

It works on a copy of the project, and walks through it at random from a fixed seed.
"""

import argparse
import json
import random
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Locator, Page

from benchmarks.served import LAPTOP, Server, chromium

_CLICK_GAP_MS = 200
_DEEPEST = 6
_SWITCHES = ("Use", "Graph", "Acceptance", "Map", "TAT", "TATs", "Map")

# Times the next click in the page itself, until the frame after the chart or table is replaced.
_STOPWATCH = """() => {
  const find = () => [...document.querySelectorAll("*")]
    .map((node) => node.shadowRoot?.querySelector(".links a, .tasks tbody tr")).find(Boolean);
  const old = find();
  window.lap = new Promise((resolve, reject) => addEventListener("pointerdown", (event) => {
    const look = () => {
      const waited = () => performance.now() - event.timeStamp;
      if (!old.isConnected && find()) requestAnimationFrame(() => resolve(waited()));
      else if (waited() > 60000) reject(new Error("The click changed nothing."));
      else requestAnimationFrame(look);
    };
    look();
  }, { capture: true, once: true }));
}"""


def timed(page: Page, target: Locator) -> float:
    page.wait_for_timeout(_CLICK_GAP_MS)
    page.evaluate(_STOPWATCH)
    target.click(force=True)  # Through the link that marks a cell or node, to the chart itself.
    return page.evaluate("window.lap")


def switch(page: Page, name: str) -> Locator:
    return page.locator(".switch").get_by_role("link", name=name, exact=True)


def walk(page: Page, clicks: int, chance: random.Random) -> Iterator[tuple[str, float]]:
    def any_of(selector: str) -> Locator:
        return page.locator(selector).nth(chance.randrange(page.locator(selector).count()))

    for view in ("Map", "Graph"):
        if view == "Graph":
            yield "view or colour", timed(page, switch(page, view))
        for number in range(1, clicks + 1):
            below = ".links .other:not([data-role=broader])"
            top = number % _DEEPEST == 0 or not page.locator(below).count()
            target = page.locator(".crumbs a").first if top else any_of(below)
            if top and "concept=" not in page.url:
                continue
            yield view.lower(), timed(page, target)
    yield "view or colour", timed(page, switch(page, "Map"))
    for name in _SWITCHES * max(1, clicks // 20):
        yield "view or colour", timed(page, switch(page, name))
    yield "view or colour", timed(page, switch(page, "TATs"))
    for _ in range(clicks // 3 if page.locator("tbody tr").count() > 1 else 0):
        yield "TAT", timed(page, any_of("tbody tr:not([aria-current]) a"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--clicks", type=int, default=60, help="on the map, and on the graph")
    args = parser.parse_args()
    laps: dict[str, list[float]] = defaultdict(list)
    with TemporaryDirectory() as home:
        shutil.copytree(args.project, Path(home) / "project")
        with Server(Path(home)) as server, chromium() as browser:
            page = browser.new_page(viewport=LAPTOP)
            began = time.perf_counter()
            page.goto(server.url("taxonomy"))
            page.locator(".links a").first.wait_for(timeout=300_000)
            opening = time.perf_counter() - began
            for name, lap in walk(page, args.clicks, random.Random(0)):
                laps[name].append(lap)
    laps["all"] = [lap for times in laps.values() for lap in times]
    figures = {
        f"{name}, ms": {"n": len(times)}
        | {f"p{share}": round(np.percentile(times, share)) for share in (50, 95, 100)}
        for name, times in laps.items()
    }
    print(json.dumps({**figures, "first view on a cold server, s": round(opening, 1)}))


if __name__ == "__main__":
    main()
