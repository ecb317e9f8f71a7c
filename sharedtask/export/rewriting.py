"""Makes a saved page work from disk: its links lead to files, and whatever would need the server goes."""

import posixpath
from collections.abc import Mapping
from pathlib import PurePosixPath
from urllib.parse import quote, urlsplit

from django.template.loader import render_to_string
from lxml import html

from sharedtask.export.links import URL_ATTRIBUTES, Target, options_of, parse_page, references

SavedFiles = Mapping[Target, PurePosixPath]


def static_page(content: bytes, page: Target, saved: SavedFiles, made_on: str) -> bytes:
    """Return the page as it stands in the export. `made_on` is the date for its footer."""
    document = parse_page(content)
    here = saved[page].parent
    for element, target in references(document, page):
        if target in saved:
            _point_to(element, _relative_url(saved[target], here))
        else:
            _remove_reference(element)
    for form in list(document.iter("form")):
        _replace_with_links(form, page, saved)
    footer = render_to_string("export/footer.html", {"root": _relative_url(PurePosixPath(), here), "made_on": made_on})
    document.body.find("footer").extend(html.fragments_fromstring(footer))
    return bytes(html.tostring(document, doctype="<!doctype html>", encoding="utf-8"))


def _relative_url(path: PurePosixPath, folder: PurePosixPath) -> str:
    return quote(posixpath.relpath(f"/{path}", f"/{folder}"))


def _point_to(element: html.HtmlElement, url: str) -> None:
    """Give the element another URL, with the fragment that it had."""
    attribute = URL_ATTRIBUTES[element.tag]
    fragment = urlsplit(element.get(attribute)).fragment
    element.set(attribute, f"{url}#{fragment}" if fragment else url)


def _remove_reference(element: html.HtmlElement) -> None:
    """Leave only the words of a link to something that is not saved. Buttons, pictures and scripts go whole."""
    if element.tag != "a" or "button" in element.classes:
        element.drop_tree()
        return
    element.tag = "span"
    element.attrib.pop("href")
    element.attrib.pop("aria-label", None)


def _replace_with_links(form: html.HtmlElement, page: Target, saved: SavedFiles) -> None:
    """Put a list of links in the place of each of a form's lists, for the choices that are saved."""
    here = saved[page].parent
    lists = []
    for select in form.iter("select"):
        options = options_of(select, page)
        chosen = next((option for option in options if option.is_selected), options[0])
        links = []
        for option in options:
            if option != chosen and option.target in saved:
                links.append((option.label, _relative_url(saved[option.target], here)))
        if links:
            label = select.label.text_content() if select.label is not None else select.name
            lists.append({"label": label, "chosen": chosen.label, "links": links})
    variables: dict[str, object] = {"lists": lists}
    if page.parameters and Target(page.path) in saved:
        variables["default_url"] = _relative_url(saved[Target(page.path)], here)
    if any(variables.values()):
        form.addprevious(html.fragment_fromstring(render_to_string("export/choices.html", variables)))
    form.drop_tree()
