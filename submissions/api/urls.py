"""The URLs of this app's part of the API."""

from django.urls import include, path, re_path

from challenge.api.unknown import unknown_route
from submissions.api import errors, judging, overview, papers, rankings, results, runs, score_imports, systems, tasks

inside_a_challenge = [
    path("", overview.Overview.as_view(), name="api-challenge"),
    path("tasks/", tasks.Tasks.as_view(), name="api-tasks"),
    path("tasks/<slug:name>/", tasks.OneTask.as_view(), name="api-task"),
    path("tasks/<slug:name>/check/", runs.Check.as_view(), name="api-check"),
    path("tasks/<slug:name>/runs/", runs.Runs.as_view(), name="api-runs"),
    path("tasks/<slug:name>/uploads/<str:ticket>/", runs.OneUpload.as_view(), name="api-upload"),
    path("tasks/<slug:name>/runs/<int:pk>/", runs.OneRun.as_view(), name="api-run"),
    path("tasks/<slug:name>/runs/<int:pk>/file/", runs.RunFile.as_view(), name="api-run-file"),
    path("tasks/<slug:name>/runs/<int:pk>/withdraw/", runs.Withdraw.as_view(), name="api-withdraw"),
    path("tasks/<slug:name>/runs/<int:pk>/choose/", runs.Choose.as_view(), name="api-choose"),
    *results.urlpatterns,
    *rankings.urlpatterns,
    *systems.urlpatterns,
    *errors.urlpatterns,
    *judging.urlpatterns,
    *papers.urlpatterns,
    *score_imports.urlpatterns,
]
urlpatterns = [
    path("challenges/<slug:slug>/", include(inside_a_challenge)),
    # Last of all the API's routes.
    re_path(r"", unknown_route, name="api-unknown"),
]
