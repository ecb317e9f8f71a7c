"""Tags and filters that every template has."""

from datetime import datetime

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from challenge.markup import text_html
from challenge.models import Challenge
from challenge.policy import inquiries, pages

register = template.Library()
register.filter(inquiries.uses_inquiries)
register.filter(pages.readable_pages)


@register.filter
def markdown(text: str) -> SafeString:
    """Render Markdown as HTML. Headings start at the third level, below the page's own."""
    return text_html(text)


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
