"""Reads the manual's pages."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def shell_blocks(page):
    return re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.S)


def prose(path):
    return re.sub(r"```.*?```", "", path.read_text(), flags=re.S)


def links(path):
    """The file and the anchor of each link within the project."""
    text = re.sub(r"`[^`\n]*`", "", prose(path))
    for file, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", text):
        yield (path.parent / file).resolve() if file else path, anchor


def pages(root):
    """With the README first."""
    return [root / "README.md", root / "deploy/README.md", *sorted(root.glob("docs/*.md"))]


def broken_links(root):
    return [f"{page.name}: {file}#{anchor}" for page in pages(root) for file, anchor in links(page)
            if not file.exists() or (anchor and anchor not in anchors(file))]


def anchors(path):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
