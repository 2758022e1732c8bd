#!/usr/bin/env python3
"""Open a report in headless Chromium, use it as a reader would, and save screenshots.

Needs `chromium` on PATH and `pip install playwright`.
"""

import argparse
import shutil
import sys
from pathlib import Path
from typing import Literal

from playwright.sync_api import Page, sync_playwright

VIEWS: list[tuple[str, Literal["light", "dark"], int]] = [
    ("light", "light", 1280),
    ("dark", "dark", 1280),
    ("narrow", "light", 390),
]


def require(condition: object, problem: str) -> None:
    if not condition:
        sys.exit(f"error: {problem}")


def watch(page: Page, problems: list[str]) -> None:
    """Collect what a static, offline page must never do."""
    page.on("console", lambda m: problems.append(m.text) if m.type == "error" else None)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("dialog", lambda dialog: problems.append(f"a dialog: {dialog.message}"))
    page.on("dialog", lambda dialog: dialog.dismiss())
    page.on(
        "request",
        lambda request: (
            None
            if request.url.startswith(("file:", "data:"))
            else problems.append(f"a request for {request.url}")
        ),
    )


def sort_table(page: Page) -> None:
    table = page.locator("table:visible", has=page.locator("th.number")).first
    header = table.locator("th.number").first
    column = header.evaluate("header => header.cellIndex") + 1
    for descending in (False, True):
        header.click()
        cells = table.locator(f"td:nth-child({column})").all()
        shown = [cell.get_attribute("data-value") for cell in cells]
        figures = [value for value in shown if value is not None]
        require(len(set(figures)) > 1, "the first table has nothing to sort")
        expected = sorted(figures, key=float, reverse=descending)
        require(shown[: len(figures)] == expected, f"sorting gave {shown}")


def zoom_flamegraph(page: Page) -> None:
    embedded = page.locator(".flamegraph object:visible")
    require(embedded.count(), "the page shows no flamegraph")
    embedded.first.scroll_into_view_if_needed()
    url = embedded.first.evaluate("object => object.data")
    graph = next((frame for frame in page.frames if frame.url == url), None)
    if graph is None:
        sys.exit("error: the flamegraph did not load")
    graph.wait_for_load_state()
    for frame in graph.locator("#frames > g").all():
        box = frame.locator("rect")
        if 2 < float((box.get_attribute("width") or "0").rstrip("%")) < 90:
            frame.click()
            width = float((box.get_attribute("width") or "0").rstrip("%"))
            require(width > 99, f"a frame fills {width}% of its graph after a click")
            return
    sys.exit("error: the flamegraph has no frame to zoom into")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="a folder that holds index.html")
    parser.add_argument("--screenshots", type=Path, default=Path("target/screenshots"))
    args = parser.parse_args()
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "there is no chromium on PATH")
    index = args.report.resolve() / "index.html"
    require(index.exists(), f"there is no {index}")

    problems: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page()
        watch(page, problems)
        for file in sorted(index.parent.glob("*.html")):
            page.goto(file.as_uri())
            for name, scheme, width in VIEWS:
                page.emulate_media(color_scheme=scheme)
                page.set_viewport_size({"width": width, "height": 900})
                needed = page.evaluate("document.documentElement.scrollWidth")
                require(needed <= width, f"{file.name} needs {needed} px of {width}")
                picture = args.screenshots / f"{file.stem}-{name}.png"
                page.screenshot(path=picture, full_page=True)
        page.set_viewport_size({"width": 1280, "height": 900})
        page.goto(index.as_uri())
        sort_table(page)
        zoom_flamegraph(page)
        page.screenshot(path=args.screenshots / "index-zoomed.png")
    require(not problems, "; ".join(problems))
    print(f"The page sorts and zooms with no error. Screenshots: {args.screenshots}")


if __name__ == "__main__":
    main()
