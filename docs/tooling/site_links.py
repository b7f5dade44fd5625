"""A MkDocs hook that adds to the site the files that the manual links to, such as examples and cards."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File, InclusionLevel

ROOT = Path(__file__).parents[2]
_LINK = re.compile(r"(?<=\]\()(?!\w+:|#)[^)#\s]+")
_FOLDER = "source"


def on_files(files, config):
    waiting = [target for page in files.documentation_pages() for target in _targets(f"docs/{page.src_uri}")]
    while waiting:
        target = waiting.pop()
        place = _place_in_site(target)
        if files.get_file_from_path(place) or not (ROOT / target).exists() or target.startswith("docs/"):
            continue
        files.append(
            File.generated(config, place, content=_page_of(target), inclusion=InclusionLevel.NOT_IN_NAV)
        )
        waiting += _targets(target) if target.endswith(".md") else []
    return files


def on_page_markdown(markdown, page, **_):
    place = page.file.src_uri
    origin = place.removeprefix(f"{_FOLDER}/") if place.startswith(f"{_FOLDER}/") else f"docs/{place}"

    def in_site(link):
        return posixpath.relpath(_place_in_site(_resolved(origin, link[0])), posixpath.dirname(place) or ".")

    return _LINK.sub(in_site, markdown)


def _targets(page):
    return [_resolved(page, link) for link in _LINK.findall((ROOT / page).read_text())]


def _resolved(page, link):
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), link))


def _place_in_site(path):
    if path.startswith("docs/"):
        return path.removeprefix("docs/")
    return f"{_FOLDER}/{path.removesuffix('.md')}.md"


def _page_of(target):
    path = ROOT / target
    if path.suffix == ".md" and path.name != "template.md":
        return path.read_text()
    sources = sorted(path.glob("*.py")) if path.is_dir() else [path]
    return "\n\n".join(
        f"# {source.relative_to(ROOT).as_posix()}\n\n`````{source.suffix[1:]}\n{source.read_text()}`````"
        for source in sources
    )
