"""The root URLs: each app's pages and API, accounts, the admin and the health check."""

from django.urls import include, path

from sharedtask.http.health import healthz
from submissions.admin import site

handler400 = "sharedtask.http.error_pages.bad_request"
handler500 = "sharedtask.http.error_pages.server_error"
urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("", include("challenge.urls")),
    path("", include("submissions.urls.runs")),
    path("", include("submissions.urls.results")),
    path("api/v1/", include("challenge.api.urls")),
    path("api/v1/", include("submissions.api.urls")),
    path("accounts/", include("challenge.account_urls")),
    path("admin/", site.urls),
]
