"""Time the opening of every page but Review, and searches on Documents, in Chromium.

    python -m benchmarks.every_page PROJECT [--rounds 10] [--search regulation fisheries]

It works on a copy of the project. A decision is logged before each step, as when a team is at work.
"""

import argparse
import json
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page

from benchmarks.served import LAPTOP, Server, chromium, give_name
from lmtc_assist.project import Project

_PAGES = ("Projects", "Taxonomy", "Training", "Insights", "Team", "Documents")
_GAP_MS = 300

# From the next click or key until the frame after the page's script has run and ended.
_STOPWATCH = """() => {
  const app = document.querySelector("[data-testid=stApp]");
  let began, ran = false;
  const start = (event) => { began ??= event.timeStamp; };
  for (const kind of ["pointerdown", "keydown"])
    addEventListener(kind, start, { capture: true, once: true });
  window.lap = new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error("The page did not run.")), 300000);
    const watcher = new MutationObserver(() => {
      if (app.dataset.testScriptState !== "notRunning") ran = true;
      else if (ran) {
        watcher.disconnect();
        requestAnimationFrame(() => resolve(performance.now() - began));
      }
    });
    watcher.observe(app, { attributeFilter: ["data-test-script-state"] });
  });
}"""


def steps(page: Page, words: Sequence[str]) -> Iterator[tuple[str, Callable[[], None]]]:
    for name in _PAGES:
        yield name, page.get_by_test_id("stTopNavLink").filter(has_text=name).last.click
    box = page.get_by_label("Search documents")
    for word in words:
        box.fill(word)
        yield f"Search for {word}", partial(box.press, "Enter")
    if words:  # The page remembers its search, and the next round would time that again.
        box.fill("")
        yield "Search cleared", partial(box.press, "Enter")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--search", nargs="*", default=[], metavar="WORD")
    args = parser.parse_args()
    laps: dict[str, list[float]] = defaultdict(list)
    with TemporaryDirectory() as home:
        folder = shutil.copytree(args.project, Path(home) / "project")
        with Project(folder) as project, Server(Path(home)) as server, chromium() as browser:
            page = browser.new_page(viewport=LAPTOP)
            give_name(page, "benchmark")
            page.goto(server.url("review"))
            page.locator(".suggestion").first.wait_for(timeout=300_000)
            document, concepts = project.review.queue(2)[-1], iter(project.taxonomy.offered)
            for number in range(1 + args.rounds):  # The first imports the pages' libraries.
                for name, act in steps(page, args.search):
                    project.review.decide(document, "reject", "colleague", concept=next(concepts))
                    page.wait_for_timeout(_GAP_MS)
                    page.evaluate(_STOPWATCH)
                    act()
                    laps[name] += [page.evaluate("window.lap")][:number]
    figures = {
        f"{name}, ms": {"p50": round(np.median(t)), "p95": round(np.percentile(t, 95))}
        for name, t in laps.items()
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
