"""Tags and filters that every template has."""

from datetime import datetime

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from challenge.models import Challenge

register = template.Library()
# No raw HTML, and no images, which would load from other hosts.
_markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    """Render Markdown as HTML. Headings start at the third level, below the page's own."""
    tokens = _markdown.parse(text)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    levels = [int(heading.tag.removeprefix("h")) for heading in headings]
    shift = 3 - min(levels, default=3)
    for heading, level in zip(headings, levels, strict=True):
        heading.tag = f"h{min(6, level + shift)}"
    html = _markdown.renderer.render(tokens, _markdown.options, {})
    return mark_safe(html.replace("<pre>", '<pre tabindex="0">'))


@register.filter
def when(instant: datetime, challenge: Challenge) -> SafeString:
    """A time in the challenge's zone. The page's script adds the viewer's own."""
    local = instant.astimezone(challenge.zone)
    return format_html('<time datetime="{}" data-when>{}</time>', local.isoformat(), challenge.local(instant))


@register.filter
def local(instant: datetime, challenge: Challenge) -> str:
    """A time in the challenge's zone as plain text, such as for mail."""
    return challenge.local(instant)


@register.filter
def countdown(instant: datetime, now: datetime) -> SafeString:
    """The time left, which the page's script keeps ticking on the server's clock."""
    seconds_left = max(0, int((instant - now).total_seconds()))
    minutes, seconds = divmod(seconds_left, 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        text = f"{hours // 24} days {hours % 24} h"
    elif hours > 0:
        text = f"{hours} h {minutes:02} min"
    else:
        text = f"{minutes} min {seconds:02} s"
    return format_html('<span class="countdown" role="timer" data-until="{}">{}</span>', instant.isoformat(), text)


@register.filter
def score(value: float | None) -> str:
    """A score to four decimals, or a dash if there is none. A template gives "" for a missing variable."""
    if value is None or value == "":
        return "–"
    return f"{value:.4f}"
