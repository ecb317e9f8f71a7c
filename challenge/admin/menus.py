"""The admin's two rows of tabs: the groups of pages, and the pages of the open group."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from challenge.admin.scope import admin_url
from challenge.models import Challenge

# By the group's label, its pages: each a label and the name of a URL.
Menu = Mapping[str, Sequence[tuple[str, str]]]
# By the name of a URL: whether a challenge uses that page, which has no tab until it does.
Conditions = Mapping[str, Callable[[Challenge], bool]]
REVIEWERS_MENU: Menu = {"Signatures": [("Signatures", "signature-list")]}


class Tab(NamedTuple):
    label: str
    url: str
    is_current: bool


def without_unused(menu: Menu, shown_if: Conditions, challenge: Challenge) -> Menu:
    """The menu without the pages that this challenge does not use."""
    unused = {url_name for url_name, is_used in shown_if.items() if not is_used(challenge)}
    shown = {}
    for group, pages in menu.items():
        shown[group] = [(label, url_name) for label, url_name in pages if url_name not in unused]
    return shown


def menu_tabs(menu: Menu, challenge: Challenge | None, path: str) -> tuple[list[Tab], list[Tab]]:
    """A tab for each group, and one for each page of the group that holds `path`, if it has several."""
    current_url = _current_url(menu, challenge, path)
    group_tabs = []
    open_group: list[Tab] = []
    for group, pages in menu.items():
        page_tabs = []
        for label, url_name in pages:
            url = admin_url(url_name, challenge)
            page_tabs.append(Tab(label, url, is_current=url == current_url))
        is_open = any(tab.is_current for tab in page_tabs)
        group_tabs.append(Tab(group, page_tabs[0].url, is_open))
        if is_open and len(page_tabs) > 1:
            open_group = page_tabs
    return group_tabs, open_group


def _current_url(menu: Menu, challenge: Challenge | None, path: str) -> str:
    """The longest URL in the menu that `path` starts with, so that a row's page marks the tab of its list."""
    longest = ""
    for pages in menu.values():
        for _, url_name in pages:
            url = admin_url(url_name, challenge)
            if path.startswith(url) and len(url) > len(longest):
                longest = url
    return longest
