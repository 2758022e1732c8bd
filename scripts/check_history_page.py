#!/usr/bin/env python3
"""Open the history that check_action.sh left in FOLDER, and check its marks in headless Chromium.

Needs `chromium` on PATH and `pip install playwright`. Saves screenshots in FOLDER.
"""

import shutil
import sys
from pathlib import Path

from check_page import check_layout, require, watch
from playwright.sync_api import Page, sync_playwright

STEPS = {
    "Time against the reference": "Wait for the licence",
    "Peak memory": "Keep the text",
}


def check_marks(page: Page) -> None:
    for caption, subject in STEPS.items():
        figure = page.locator("figure", has=page.get_by_text(caption, exact=True))
        mark = figure.locator(".mark", has_text=subject)
        require(figure.locator(".mark").count() == 1, f"{caption}: not one mark")
        require(mark.locator("text").is_visible(), f"{caption}: no mark at {subject}")
        point = figure.locator("use", has_text=subject).get_attribute("x")
        is_placed = mark.locator("line").first.get_attribute("x1") == point
        require(is_placed, f"{caption}: the mark is not at its commit")


def check_order(page: Page) -> None:
    table = page.locator("table", has=page.get_by_role("button", name="No."))
    subjects = table.locator("td:nth-child(4)")
    in_order = subjects.all_inner_texts()
    for _ in range(2):
        table.get_by_role("button", name="Memory").click()
    require(subjects.all_inner_texts() != in_order, "sorting changed nothing")
    table.get_by_role("button", name="No.").click()
    require(subjects.all_inner_texts() == in_order, "the commits' order is lost")


def main() -> None:
    require(len(sys.argv) == 2, "name the folder of check_action.sh")
    folder = Path(sys.argv[1]).resolve()
    problems: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page()
        watch(page, problems)
        check_layout(page, folder / "temp/gatebench/out/history.html", folder)
        check_marks(page)
        check_order(page)
    require(not problems, "; ".join(problems))


if __name__ == "__main__":
    main()
