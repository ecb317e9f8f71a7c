"""The URLs of the participants' pages. Those about tasks, runs and results are in `submissions.urls`."""

from django.urls import include, path

from challenge.views import account, agreements, challenges, inquiries, pages, releases, resources, teams, timeline

inside_a_challenge = [
    path("rules/", challenges.rules, name="rules"),
    path("logo", pages.logo, name="logo"),
    path("pages/<slug:name>/", pages.page, name="page"),
    path("pages/<slug:name>/<str:image>", pages.page_image, name="page-image"),
    path("inquiries/", inquiries.inquiries, name="inquiries"),
    path("calendar.ics", timeline.calendar, name="calendar"),
    path("team/", teams.team, name="team"),
    path("invitations/<slug:token>/", teams.invitation, name="invitation"),
    path("agreements/<slug:name>/", agreements.agreement, name="agreement"),
    path("agreements/<slug:name>/attest/", agreements.attestation, name="attest"),
    path("releases/<slug:name>/download/", releases.download, name="download"),
    path("resources/", resources.resources, name="resources"),
    path("resources/<int:pk>/", resources.resource, name="resource"),
]
urlpatterns = [
    path("", challenges.home, name="home"),
    path("account/", account.account, name="account"),
    path("challenges/<slug:slug>/", include(inside_a_challenge)),
]
