"""The manual's links, and the files and modules that it names, are all there."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FOLDERS = "courselens|pipeline_lib|index|infra|benchmarks|dags|plugins|tests"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_links_lead_somewhere(page):
    broken = [(to, anchor) for to, anchor in links(page) if not to.exists() or (anchor and anchor not in anchors(to))]
    assert broken == []


@each_page
def test_the_code_that_is_named_exists(page):
    text = page.read_text()
    files = re.findall(rf"`((?:{FOLDERS})/[\w/]+\.py)`", text)
    modules = [name.replace(".", "/") for name in re.findall(rf"python -m ((?:{FOLDERS})\.[\w.]*\w)", text)]
    assert [name for name in files if not (ROOT / name).exists()] == []
    assert [
        name for name in modules if not any((ROOT / (name + end)).exists() for end in (".py", "/__main__.py"))
    ] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {to for to, _ in links(PAGES[0])}
