from django.urls import include, path

from sharedtask.health import healthz
from submissions.admin import site

handler400 = "sharedtask.errors.bad_request"
handler500 = "sharedtask.errors.server_error"
urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("", include("challenge.urls")),
    path("", include("submissions.urls.runs")),
    path("", include("submissions.urls.results")),
    path("api/v1/", include("challenge.api.urls")),
    path("api/v1/", include("submissions.api.urls")),
    path("accounts/", include("allauth.urls")),
    path("admin/", site.urls),
]
