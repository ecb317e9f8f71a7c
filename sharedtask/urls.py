from django.urls import include, path

from submissions.admin import site

urlpatterns = [
    path("", include("challenge.urls")),
    path("", include("submissions.urls.runs")),
    path("", include("submissions.urls.results")),
    path("api/v1/", include("challenge.api.urls")),
    path("api/v1/", include("submissions.api.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", site.urls),
]
