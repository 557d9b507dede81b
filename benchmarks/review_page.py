"""Time the Review page in Chromium, from each key press to the screen.

    python -m benchmarks.review_page PROJECT [--documents 40]

It works on a copy of the project, which needs that many open documents and two more.
"""

import argparse
import json
import shutil
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from playwright.sync_api import Page

from benchmarks.served import LAPTOP, Server, chromium, give_name

_WARM_UP = 1
_KEY_GAP_MS = 150

# Times the next key in the page itself: until the frame after it is saved and whatever it asked
# for is on view, and until the frame after the re-ranked list has arrived too.
_STOPWATCH = """(root) => {
  const idle = () => root.dataset.unsaved === "0" && root.getAttribute("aria-busy") === "false"
    && root.querySelector(".picker:not([hidden])[aria-busy=true]") === null;
  const ranked = () => idle() && root.dataset.ranked === "true";
  const until = (reached, pressed) => new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
      if (!reached()) return;
      watcher.disconnect();
      requestAnimationFrame(() => resolve(performance.now() - pressed));
    });
    watcher.observe(root, { attributes: true, subtree: true });
  });
  window.laps = new Promise((resolve) => {
    window.onPress = (at) => resolve(Promise.all([until(idle, at), until(ranked, at)]));
  });
}"""
_ON_PRESS = """addEventListener("keydown", (event) => {
  if (event.key === "Shift") return;
  window.onPress?.(event.timeStamp);
  window.onPress = null;
}, true)"""


def timed(page: Page, key: str) -> list[float]:
    page.wait_for_timeout(_KEY_GAP_MS)
    page.locator(".component").evaluate(_STOPWATCH)
    page.keyboard.press(key)
    return page.evaluate("window.laps")


def review_one(page: Page) -> dict[str, list[float]]:
    """Three decisions, a search for the start of a suggested label, then done."""
    words = (page.locator(".suggestion .label").last.text_content() or "").lower()
    # With Shift, a code that is not billable is accepted as it is.
    decisions = [timed(page, key) for key in ("Shift+A", "x", "Shift+A")]
    timed(page, "/")
    searches = [timed(page, key)[0] for key in words[:8] if key.isascii()]
    page.keyboard.press("Escape")
    onward = timed(page, "d")
    if page.locator(".checklist").is_visible():
        onward = timed(page, "Shift+D")
    return {
        "decision confirmed": [confirmed for confirmed, _ in decisions],
        "list re-ranked": [ranked for _, ranked in decisions],
        "search": searches,
        "next document": onward[:1],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--documents", type=int, default=40)
    args = parser.parse_args()
    laps: dict[str, list[float]] = defaultdict(list)
    memory = 0
    with TemporaryDirectory() as home:
        shutil.copytree(args.project, Path(home) / "project")
        with Server(Path(home)) as server, chromium() as browser:
            page = browser.new_page(viewport=LAPTOP)
            page.add_init_script(_ON_PRESS)
            give_name(page, "benchmark")
            page.goto(server.url("review"))
            page.locator(".suggestion").first.wait_for(timeout=300_000)
            for number in range(_WARM_UP + args.documents):
                for name, times in review_one(page).items():
                    laps[name] += times if number >= _WARM_UP else []
                memory = max(memory, psutil.Process(server.process.pid).memory_info().rss)
    figures = {
        f"{name}, ms": {"n": len(t), "p50": round(np.median(t)), "p95": round(np.percentile(t, 95))}
        for name, t in laps.items()
    }
    print(json.dumps({**figures, "server, MB": round(memory / 1e6)}))


if __name__ == "__main__":
    main()
