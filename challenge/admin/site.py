from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from django.contrib.admin import AdminSite
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, URLResolver, include, path, reverse

from challenge.admin.scope import View, admin_url, scope_of, scoped
from challenge.models import Challenge, Role
from challenge.policy.challenges import managed_challenges
from challenge.policy.users import Person
from challenge.presenters.requests import now_of, signed_in

# Groups of pages, each page with its label and the name of its address.
Menu = Mapping[str, Sequence[tuple[str, str]]]
REVIEWERS_MENU: Menu = {"Signatures": [("Signatures", "signature-list")]}


class OrganizerSite(AdminSite):
    """Django's admin with the challenge in every address: /admin/challenges/SLUG/releases/."""

    def __init__(self, challenge_menu: Menu, site_menu: Menu) -> None:
        super().__init__()
        self.challenge_menu, self.site_menu = challenge_menu, site_menu
        self._challenge_pages: list[URLPattern] = []
        self._site_pages: list[URLPattern] = []
        self.disable_action("delete_selected")

    def guarded(self, view: View, *roles: str) -> View:
        return self.admin_view(scoped(view, *roles))

    def add_page(self, route: str, view: View, name: str, *roles: str, site_wide: bool = False) -> None:
        """A page that is about no one model. Its view takes the site and the request."""
        pages = self._site_pages if site_wide else self._challenge_pages
        pages.append(path(route, self.guarded(partial(view, self), *roles), name=name))

    def get_urls(self) -> list[URLResolver | URLPattern]:
        """None of Django's own pages: its sign-in, autocomplete and shortcut views know nothing of our rules."""
        inside: list[URLResolver | URLPattern] = [*self._challenge_pages]
        outside: list[URLResolver | URLPattern] = [*self._site_pages]
        for model_admin in self._registry.values():
            admin: Any = model_admin
            for mounted, pages in ((admin.in_challenge, inside), (admin.site_wide, outside)):
                if mounted:
                    pages.append(path(f"{admin.route}/", include(admin.urls)))
        return [
            path("", self.admin_view(self.index), name="index"),
            path("login/", self.login, name="login"),
            path("challenges/<slug:slug>/", include(inside)),
            *outside,
        ]

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        admitted = super().admin_view(view, cacheable)

        def entrance(request: HttpRequest, **keys: Any) -> Any:
            if self.has_permission(request):
                return admitted(request, **keys)
            if request.user.is_authenticated:
                raise PermissionDenied
            return redirect_to_login(request.get_full_path())

        return entrance

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """The site's one sign-in page has the rate limits and the second factor."""
        return redirect_to_login(reverse("admin:index"))

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        organized = set(managed_challenges(request.user).values_list("pk", flat=True))
        challenges = managed_challenges(request.user, *Role.Kind.values).annotate(team_count=Count("teams"))
        rows = [(challenge, challenge.pk in organized) for challenge in challenges.order_by("-pk")]
        return self.page(request, "admin/challenges.html", {"title": "Challenges", "rows": rows})

    def page(self, request: HttpRequest, template: str, context: Mapping[str, Any], status: int = 200) -> HttpResponse:
        return render(request, template, {**self.each_context(request), **context}, status=status)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        challenge = scope_of(request)
        tabs, subtabs = _tabs(self._menu(request, challenge), challenge, request.path)
        return {"challenge": challenge, "now": now_of(request), "tabs": tabs, "subtabs": subtabs}

    def _menu(self, request: HttpRequest, challenge: Challenge | None) -> Menu:
        if challenge is None:
            return self.site_menu if signed_in(request).is_superuser else {}
        return self.challenge_menu if Person.of(request.user, challenge).is_organizer else REVIEWERS_MENU


_Tabs = list[tuple[str, str, bool]]


def _tabs(menu: Menu, challenge: Challenge | None, here: str) -> tuple[_Tabs, _Tabs]:
    """The groups, and the pages of the group that is open, each as label, address and whether it is current."""
    groups = {group: [(label, admin_url(name, challenge)) for label, name in pages] for group, pages in menu.items()}
    above = [url for pages in groups.values() for _, url in pages if here.startswith(url)]
    current = max(above, key=len, default="")
    marked = {group: [(label, url, url == current) for label, url in pages] for group, pages in groups.items()}
    tabs = [(group, pages[0][1], any(page[2] for page in pages)) for group, pages in marked.items()]
    return tabs, next((marked[group] for group, _, is_open in tabs if is_open and len(marked[group]) > 1), [])
