from django.urls import URLPattern, URLResolver, include, path, re_path

from submissions.presenters.results.tabs import TABS
from submissions.services.results.board import EDITIONS
from submissions.views.results import errors, pages, publishing

of_an_edition: list[URLPattern] = [
    *(
        path("" if tab.url_name == "results" else f"{tab.name}/", pages.tab_view(tab), name=tab.url_name)
        for tab in TABS
    ),
    path("bundle.zip", pages.download_bundle, name="results-bundle"),
]
inside_a_task: list[URLPattern | URLResolver] = [
    path("results/", include(of_an_edition)),
    re_path(f"^results/editions/(?P<which>{EDITIONS})/", include(of_an_edition)),
    path("publishing/", publishing.publishing, name="publishing"),
    path("runs/<int:pk>/analysis/", errors.run_analysis, name="run-analysis"),
    path("runs/<int:pk>/errors/", errors.errors, name="run-errors"),
    path("runs/<int:pk>/errors/<int:number>/", errors.errors, name="run-note"),
]
urlpatterns = [
    path("challenges/<slug:slug>/tasks/<slug:name>/", include(inside_a_task)),
    path("challenges/<slug:slug>/results/", pages.overview, name="challenge-results"),
]
