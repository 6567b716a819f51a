"""Times how long explorer pages take to open on a word, in headless Chromium.

python -m experiments.speed.page_speed --word=plant PAGE...
"""

import shutil
import statistics
import time
from pathlib import Path

from absl import app, flags
from playwright.sync_api import Browser, sync_playwright

WORD = flags.DEFINE_string("word", "plant", "The word to open each page on.")


def seconds(browser: Browser, path: Path) -> float:
    """From asking for the file until the word's view is drawn."""
    with browser.new_page(offline=True) as page:
        began = time.perf_counter()
        page.goto(f"{path.resolve().as_uri()}#word={WORD.value}")
        page.wait_for_selector("h3")
        page.evaluate("new Promise(requestAnimationFrame)")
        return time.perf_counter() - began


def main(argv: list[str]) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path in map(Path, argv[1:]):
            median = statistics.median(seconds(browser, path) for _ in range(5))
            print(f"{path.name}, {path.stat().st_size / 1e6:.1f} MB: {median:.2f} s")


if __name__ == "__main__":
    app.run(main)
