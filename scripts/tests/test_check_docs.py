"""Plants faults in small pages, to show that check_docs.py finds them."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent.parent))
from check_docs import broken_links, failed_commands


@pytest.mark.parametrize(
    "text, passes",
    [
        ("```sh\ngatebench -c 'exit 1'  # exits 1\n```", True),
        ("```sh\ngatebench -c \\\n  'exit 2'  # exits 1\n```", False),
        ("```sh\ntrue  # exits 1\n```", False),
        ("```sh\nfalse && true\ntrue\n```", False),
        ("```sh\nfalse | cat\n```", False),
        ("```sh\necho 'unclosed\n```", False),
        (
            "```sh\nmkdir a && cd a\ncat >b <<E\nx\nE\n```\n```sh\ngrep x ../a/b\n```",
            True,
        ),
        ("<!-- file: a/b -->\n```sh\nit's\n```\n```sh\ngrep \"it's\" a/b\n```", True),
        ("<!-- not run: slow -->\n```sh\nfalse\n```\n```sh\ntrue\n```", True),
        ("<!-- not run: slow -->\n```sh\ntrue\n```", False),
    ],
)
def test_a_guide_passes_only_if_its_commands_do_as_it_says(tmp_path, text, passes):
    guide = tmp_path / "guide.md"
    guide.write_text(f"# Guide\n\n{text}\n")
    assert (not list(failed_commands(guide, Path("/bin/bash")))) == passes


def test_missing_files_and_headings_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `a.b` file\n# Same\n# Same\n```\n# Code\n[a](gone.md)\n```\n"
        "[a](#the-ab-file) [b](page.md#same-1) [c](https://example.com/gone)\n\n"
        "| [a](#code) | ![b](gone.png) |\n|---|---|\n"
    )
    assert list(broken_links(page)) == [
        f"{page}:10: no heading matches #code",
        f"{page}:10: there is no gone.png",
    ]
