"""A served app and a Chromium to drive it, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlencode

from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

LAPTOP: ViewportSize = {"width": 1366, "height": 768}
_START_SECONDS = 180
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server:
    """`lmtc-assist serve` or `demo` on a free loopback port, running inside a `with` block."""

    def __init__(
        self,
        home: Path,
        command: str = "serve",
        env: Mapping[str, str] = {},
        options: Sequence[str] = (),
        source: Path | None = None,
    ) -> None:
        """`source` is the folder of another version to run."""
        self.home, self._source = home, source
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self._command = [sys.executable, "-m", "lmtc_assist", command, str(home), "--no-open"]
        self._command += options
        self._env = {**os.environ, **env}

    def url(self, page: str = "", **parameters: str) -> str:
        return f"{self.origin}/{page}?{urlencode(parameters)}"

    def start(self) -> None:
        self.process = subprocess.Popen(
            [*self._command, "--port", str(self.port)],
            env=self._env,
            stdout=subprocess.DEVNULL,
            cwd=self._source,
        )
        wait_for(self.process, f"{self.origin}/_stcore/health")

    def kill(self) -> None:
        """With no chance to tidy up, as in a crash."""
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> "Server":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(process: subprocess.Popen[bytes], url: str) -> None:
    """Return once the process answers at this URL. One that never does is killed."""
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            _DIRECT.open(url, timeout=5).close()
            return
        except (urllib.error.URLError, OSError):
            time.sleep(0.1)
    process.kill()
    process.wait()
    raise RuntimeError(f"Nothing started at {url}.")


def give_name(page: Page, name: str) -> None:
    """As if this browser had answered Review's question before, on any port."""
    page.context.add_cookies(
        [{"name": "lmtc_curator", "value": quote(name), "domain": "127.0.0.1", "path": "/"}]
    )


def find_chromium() -> str | None:
    """$CHROMIUM, or the first one on the PATH."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]
        flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
        try:
            yield browser
        finally:
            browser.close()
