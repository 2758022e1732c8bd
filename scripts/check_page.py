#!/usr/bin/env python3
"""Open reports in headless Chromium, use it as a reader would, and save screenshots.

Needs `chromium` on PATH and `pip install playwright`.
"""

import argparse
import re
import shutil
import sys
from pathlib import Path
from typing import Literal

from playwright.sync_api import Frame, Locator, Page, sync_playwright

VIEWS: list[tuple[str, Literal["light", "dark"], int]] = [
    ("light", "light", 1280),
    ("dark", "dark", 1280),
    ("narrow", "light", 400),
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


def check_layout(page: Page, file: Path, screenshots: Path) -> None:
    """Look for the faults of page_layout.js in each view."""
    page.goto(file.as_uri())
    for name, scheme, pixels in VIEWS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": pixels, "height": 900})
        faults = page.evaluate(Path(__file__).with_name("page_layout.js").read_text())
        page.screenshot(path=screenshots / f"{file.parent.name}-{file.stem}-{name}.png")
        require(not faults, f"{file} at {pixels} px: {'; '.join(faults)}")


def first_flamegraph(page: Page) -> tuple[Frame, Locator]:
    """The graph, and the part of the page that also holds its table."""
    part = page.locator("details:has(> .flamegraph object:visible)").first
    require(part.count(), "the page shows no flamegraph")
    part.locator("object").scroll_into_view_if_needed()
    url = part.locator("object").evaluate("object => object.data")
    graph = next((frame for frame in page.frames if frame.url == url), None)
    if graph is None:
        sys.exit("error: the flamegraph did not load")
    graph.wait_for_load_state()
    return graph, part


def width(frame: Locator) -> float:
    return float((frame.locator("rect").get_attribute("width") or "0").rstrip("%"))


def check_zoom(graph: Frame) -> None:
    frames = graph.locator("#frames > g").all()
    frame = next((frame for frame in frames if 2 < width(frame) < 90), None)
    if frame is None:
        sys.exit("error: the flamegraph has no frame to zoom into")
    frame.click()
    require(width(frame) > 99, f"a frame fills {width(frame)}% after a click")
    graph.locator("#unzoom").click()
    require(width(frame) < 90, "the button does not reset the zoom")


def check_search(page: Page, graph: Frame, part: Locator) -> None:
    """A name from the table finds its share, and no text breaks the search."""
    row = part.locator("tbody tr").first.locator("td").all_inner_texts()
    total, name = float(row[1].rstrip("%")), row[2]
    require(graph.locator("#search").is_visible(), "the search box is hidden")
    for term, expected in [
        ("token ( [", "No match"),
        ("/token (/", "Not a valid pattern"),
        ("/./", "Matched: 100.0%"),
        (f" {name} ", "Matched: "),
    ]:
        graph.locator("#search").focus()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(term)
        said = graph.locator("#matched").inner_text()
        require(said.startswith(expected), f"a search for {term!r} says {said!r}")
    share = float(said.removeprefix("Matched: ").rstrip("%"))
    require(share > total - 2, f"{name} has {total}%, but a search finds {share}%")


def check_keys(page: Page, graph: Frame) -> None:
    chosen = graph.locator("#frames .chosen")
    graph.locator("#frames").focus()
    page.keyboard.press("Escape")
    require(not graph.locator(".match").count(), "Escape does not end a search")
    for _ in range(100):
        if width(chosen) < 90:
            break
        page.keyboard.press("ArrowDown")
    require(width(chosen) < 90, "the arrow keys reach no narrower frame")
    name = (chosen.locator("title").text_content() or "").rsplit(" (", 1)[0]
    require(name in graph.locator("#details").inner_text(), "the frame is not named")
    page.keyboard.press("Enter")
    require(width(chosen) > 99, "Enter does not zoom")
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    page.keyboard.type(name)
    page.keyboard.press("Enter")
    require(chosen.evaluate("g => g.matches('.match')"), "the keys do not search")
    page.keyboard.press("Escape")


def luminance(colour: str) -> float:
    """As WCAG defines it, of `rgb(r, g, b)`."""
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in (int(digits) / 255 for digits in re.findall(r"\d+", colour)[:3])
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def check_looks(graph: Frame, scheme: str) -> None:
    """Labels can be read and stay in their frames, and every colour has a meaning."""
    graph.wait_for_function(
        "document.querySelector('#frames').width.baseVal.value == innerWidth - 20"
    )
    frames = graph.locator("#frames > g:not(.hide)").evaluate_all(
        """groups => groups.map(({ children: [title, rect, text] }) => ({
            isRoot: title.textContent.startsWith("all ("),
            fill: getComputedStyle(rect).fill,
            ink: getComputedStyle(text).fill,
            label: text.textContent,
            spill: text.getComputedTextLength() - rect.getBBox().width,
        }))"""
    )
    legend = graph.locator("#legend span").evaluate_all(
        "keys => keys.map(key => getComputedStyle(key, '::before').backgroundColor)"
    )
    for frame in frames:
        fill, ink, label = (
            luminance(frame["fill"]),
            luminance(frame["ink"]),
            frame["label"],
        )
        contrast = (max(fill, ink) + 0.05) / (min(fill, ink) + 0.05)
        require(contrast >= 4.5, f"{label} has a contrast of {contrast:.1f}")
        require((fill < ink) == (scheme == "dark"), f"{label} ignores {scheme} mode")
        require(frame["isRoot"] or frame["fill"] in legend, f"{label} has no legend")
        require(frame["spill"] <= 0, f"{label} spills out of its frame")
    header, area = (
        graph.locator(part).bounding_box() for part in ("header", "#frames")
    )
    require(
        header and area and header["y"] + header["height"] <= area["y"] + 1,
        "the header covers frames",
    )


def use_flamegraph(page: Page, screenshots: Path) -> None:
    graph, part = first_flamegraph(page)
    for name, scheme, pixels in VIEWS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": pixels, "height": 900})
        hidden = part.locator(".flamegraph").evaluate(
            "box => box.scrollWidth - box.clientWidth"
        )
        require(hidden <= 0, f"the flamegraph hides {hidden} px at a width of {pixels}")
        check_looks(graph, scheme)
        check_zoom(graph)
        check_search(page, graph, part)
        part.locator(".flamegraph").screenshot(
            path=screenshots / f"flamegraph-{name}.png"
        )
        check_keys(page, graph)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "reports",
        type=Path,
        nargs="+",
        help="folders that hold index.html; the first must have a flamegraph",
    )
    parser.add_argument("--screenshots", type=Path, default=Path("target/screenshots"))
    args = parser.parse_args()
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium, "there is no chromium on PATH")
    indexes = [folder.resolve() / "index.html" for folder in args.reports]

    problems: list[str] = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page()
        watch(page, problems)
        titles = set()
        for index in indexes:
            check_layout(page, index, args.screenshots)
            require(page.title() not in titles, f"two pages are called {page.title()}")
            titles.add(page.title())
            last = page.locator("h2").last.inner_text()
            require(last == "Glossary", f"{index} ends with {last}")
        page.set_viewport_size({"width": 1280, "height": 900})
        page.goto(indexes[0].as_uri())
        sort_table(page)
        use_flamegraph(page, args.screenshots)
    require(not problems, "; ".join(problems))
    print(f"The pages work, with no error. Screenshots: {args.screenshots}")


if __name__ == "__main__":
    main()
