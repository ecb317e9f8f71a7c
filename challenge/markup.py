"""Turns Markdown into HTML that runs no script and loads nothing from other hosts."""

import unicodedata
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token


def _new_parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


_with_images = _new_parser()
_without_images = _new_parser().disable("image")


def text_html(text: str) -> SafeString:
    """Render a text that stands in a section of a page. Its headings start at the third level, and it has no images."""
    return _render(_without_images.parse(text), top_heading=3)


def page_html(text: str, image_urls: Mapping[str, str]) -> SafeString:
    """Render a whole page's text. It shows only the images that `image_urls` has, by name."""
    tokens = _with_images.parse(text)
    for image in _images_in(tokens):
        url = image_urls.get(_image_name(image))
        if url:
            image.attrSet("src", url)
        else:
            image.type = "text"  # Its description stands in its place.
    return _render(tokens, top_heading=2)


def image_names(text: str) -> list[str]:
    """Return the name of each image that a page's text asks for."""
    return [_image_name(image) for image in _images_in(_with_images.parse(text))]


def _images_in(tokens: list[Token]) -> Iterator[Token]:
    for token in tokens:
        for child in token.children or []:
            if child.type == "image":
                yield child


def _image_name(image: Token) -> str:
    """Return the last part of an image's path. An address on another host is returned whole, and names no image."""
    source = unicodedata.normalize("NFC", unquote(str(image.attrGet("src"))))
    if "//" in source:
        return source
    return source.rpartition("/")[2]


def _render(tokens: list[Token], top_heading: int) -> SafeString:
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    levels = [int(heading.tag.removeprefix("h")) for heading in headings]
    shift = top_heading - min(levels, default=top_heading)
    for heading, level in zip(headings, levels, strict=True):
        heading.tag = f"h{min(6, level + shift)}"
    html = _with_images.renderer.render(tokens, _with_images.options, {})
    return mark_safe(html.replace("<pre>", '<pre tabindex="0">'))
