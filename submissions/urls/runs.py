"""The URLs of a challenge's overview, its tasks, their runs and the teams' papers."""

from django.urls import include, path

from submissions.views import overview, papers, runs, tasks

inside_a_challenge = [
    path("", overview.overview, name="challenge"),
    path("tasks/<slug:name>/", tasks.task, name="task"),
    path("tasks/<slug:name>/samples/<slug:sample>.zip", tasks.sample, name="sample"),
    path("tasks/<slug:name>/uploads/<str:ticket>/", tasks.upload, name="upload"),
    path("tasks/<slug:name>/runs/<int:pk>/", runs.receipt, name="run"),
    path("tasks/<slug:name>/runs/<int:pk>/withdraw/", runs.withdraw, name="withdraw"),
    path("tasks/<slug:name>/runs/<int:pk>/choose/", runs.choose, name="choose"),
    path("tasks/<slug:name>/runs/<int:pk>/file/", runs.file, name="run-file"),
    path("papers/", papers.papers, name="papers"),
    path("papers/<int:pk>/pdf/", papers.pdf, name="paper-pdf"),
]
urlpatterns = [path("challenges/<slug:slug>/", include(inside_a_challenge))]
