from django.urls import URLPattern, URLResolver, include, path, re_path

from submissions.presenters.results.tabs import TABS, Tab
from submissions.services.results.viewing import EDITION_PATTERN
from submissions.views.results import combined, error_viewer, hardest_cases, pages, publishing, runs, systems


def _tab_path(tab: Tab) -> URLPattern:
    route = "" if tab.is_default else f"{tab.name}/"
    return path(route, pages.tab_view(tab), name=tab.url_name)


of_an_edition = [_tab_path(tab) for tab in TABS]
of_an_edition.append(path("bundle.zip", pages.download_bundle, name="results-bundle"))

inside_a_task: list[URLPattern | URLResolver] = [
    path("results/", include(of_an_edition)),
    re_path(f"^results/editions/(?P<edition>{EDITION_PATTERN})/", include(of_an_edition)),
    path("publishing/", publishing.publishing, name="publishing"),
    path("runs/<int:pk>/analysis/", runs.run_analysis, name="run-analysis"),
    path("runs/<int:pk>/errors/", error_viewer.error_viewer, name="run-errors"),
    path("runs/<int:pk>/errors/<int:number>/", error_viewer.error_viewer, name="run-note"),
    path("runs/<int:pk>/errors/<int:number>/passage.svg", error_viewer.passage_figure, name="run-passage"),
    path("hardest-cases/", hardest_cases.hardest_cases, name="hardest-cases"),
]
urlpatterns = [
    path("challenges/<slug:slug>/tasks/<slug:name>/", include(inside_a_task)),
    path("challenges/<slug:slug>/results/", pages.overview, name="challenge-results"),
    path("challenges/<slug:slug>/rankings/<slug:name>/", combined.ranking_page, name="ranking"),
    path("challenges/<slug:slug>/results/systems/", systems.challenge_systems, name="challenge-systems"),
]
