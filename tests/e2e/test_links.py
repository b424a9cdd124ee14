"""Each relative link in the Markdown files leads somewhere, and the README leads to each page."""

import re
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest
from workspace import ROOT

FOLDERS = ("bench", "docs", "examples", "python", "scripts", "src", "tests")
PAGES = sorted(
    [*ROOT.glob("*.md"), *(page for name in FOLDERS for page in (ROOT / name).rglob("*.md"))]
)


def outside_fences(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links_of(page):
    """The file and the anchor of each link that stays in the repository."""
    prose = re.sub(r"^    .*|`[^`\n]*`", "", outside_fences(page), flags=re.M)
    for link in map(urlsplit, re.findall(r"\]\(([^)\s]+)\)", prose)):
        if not link.scheme:
            yield (page.parent / unquote(link.path)).resolve() if link.path else page, link.fragment


def anchors_of(page):
    """As GitHub names headings."""
    headings = re.findall(r"^#+ (.*)", outside_fences(page), re.M)
    titles = (re.sub(r"\]\([^)]*\)", "", heading).lower() for heading in headings)
    counts = Counter(re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles)
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}


def broken_links(page):
    return [
        (target.name, anchor)
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# With `--gpu`\n## Twice\n## Twice\n```\n# Comment\n[code](a.md)\n```\n`f[1](x)`\n"
        "[a](#with---gpu) [b](page.md#twice-1) [c](https://example.org/a.md)\n"
        "[d](#comment) ![e\nf](lost.png)\n\n    kernel[1](x)\n"
    )
    assert broken_links(page) == [("page.md", "comment"), ("lost.png", "")]


def test_the_readme_leads_to_every_page():
    reached = [ROOT / "README.md"]
    for page in reached:
        reached += {target for target, _ in links_of(page) if target in PAGES} - set(reached)
    assert set((ROOT / "docs").glob("*.md")) - set(reached) == set()
