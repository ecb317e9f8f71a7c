"""The admin site: who may enter it, where its pages are mounted, and the frame around them."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.contrib.admin import AdminSite
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, URLResolver, include, path, reverse

from challenge.admin.menus import REVIEWERS_MENU, Conditions, Menu, menu_tabs, without_unused
from challenge.admin.scope import View, scope_of, scoped
from challenge.models import Challenge, Role
from challenge.policy.challenges import managed_challenges
from challenge.policy.users import Person
from challenge.presenters.requests import now_of, signed_in
from challenge.services.files import erasing_rolled_back_files


class OrganizerSite(AdminSite):
    """Django's admin with the challenge in every URL: /admin/challenges/SLUG/releases/."""

    def __init__(self, challenge_menu: Menu, site_menu: Menu, shown_if: Conditions) -> None:
        super().__init__()
        self.challenge_menu = challenge_menu
        self.site_menu = site_menu
        self.shown_if = shown_if
        self._challenge_pages: list[URLPattern] = []
        self._site_pages: list[URLPattern] = []
        self.disable_action("delete_selected")

    def guarded(self, view: View, *roles: str) -> View:
        """Wrap a view so that only those with one of the roles in its challenge reach it."""
        return self.admin_view(scoped(view, *roles))

    def add_page(self, route: str, view: View, name: str, *roles: str, site_wide: bool = False) -> None:
        """Add a page that is about no one model. Its view takes the site and the request."""
        pattern = path(route, self.guarded(partial(view, self), *roles), name=name)
        if site_wide:
            self._site_pages.append(pattern)
        else:
            self._challenge_pages.append(pattern)

    def get_urls(self) -> list[URLResolver | URLPattern]:
        """The URLs of the added pages and of each model's admin, inside a challenge or site-wide.

        Django's own pages are left out: its sign-in, autocomplete and shortcut views know nothing of our rules.
        """
        in_challenge: list[URLResolver | URLPattern] = [*self._challenge_pages]
        site_wide: list[URLResolver | URLPattern] = [*self._site_pages]
        for model_admin in self._registry.values():
            admin: Any = model_admin
            if admin.in_challenge:
                in_challenge.append(path(f"{admin.route}/", include(admin.urls)))
            if admin.site_wide:
                site_wide.append(path(f"{admin.route}/", include(admin.urls)))
        return [
            path("", self.admin_view(self.index), name="index"),
            path("login/", self.login, name="login"),
            path("challenges/<slug:slug>/", include(in_challenge)),
            *site_wide,
        ]

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        """Wrap a view for staff only. A visitor is sent to sign in, and anyone else gets a 403."""
        staff_view = super().admin_view(view, cacheable)

        def check_access(request: HttpRequest, **kwargs: Any) -> Any:
            if self.has_permission(request):
                with erasing_rolled_back_files():
                    return staff_view(request, **kwargs)
            if request.user.is_authenticated:
                raise PermissionDenied
            return redirect_to_login(request.get_full_path())

        return check_access

    def login(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        """Redirect to the site's one sign-in page, which has the rate limits and the second factor."""
        return redirect_to_login(reverse("admin:index"))

    def index(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        """List the challenges in which the user has a role, each with whether they organize it."""
        organized = set(managed_challenges(request.user).values_list("pk", flat=True))
        challenges = managed_challenges(request.user, *Role.Kind.values).annotate(team_count=Count("teams"))
        rows = [(challenge, challenge.pk in organized) for challenge in challenges.order_by("-pk")]
        return self.page(request, "admin/challenges.html", {"title": "Challenges", "rows": rows})

    def page(self, request: HttpRequest, template: str, context: Mapping[str, Any], status: int = 200) -> HttpResponse:
        """Render a template inside the admin's frame."""
        return render(request, template, {**self.each_context(request), **context}, status=status)

    def each_context(self, request: HttpRequest) -> dict[str, Any]:
        """What the frame needs on every page."""
        challenge = scope_of(request)
        tabs, subtabs = menu_tabs(self._menu(request, challenge), challenge, request.path)
        return {"challenge": challenge, "now": now_of(request), "tabs": tabs, "subtabs": subtabs}

    def _menu(self, request: HttpRequest, challenge: Challenge | None) -> Menu:
        """The menu for this user, in a challenge or on the site-wide pages."""
        if challenge is None:
            return self.site_menu if signed_in(request).is_superuser else {}
        if Person.of(request.user, challenge).is_organizer:
            return without_unused(self.challenge_menu, self.shown_if, challenge)
        return REVIEWERS_MENU
