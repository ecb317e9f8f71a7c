"""The API's routes under /api/v1/. Those about tasks, runs and results are in `submissions.api.urls`."""

from django.urls import include, path

from challenge.api import agreements, challenges, docs, inquiries, pages, registration, releases, resources, teams

inside_a_challenge = [
    path("announcements/", challenges.Announcements.as_view(), name="api-announcements"),
    path("calendar.ics", challenges.Calendar.as_view(), name="api-calendar"),
    path("teams/", teams.Teams.as_view(), name="api-teams"),
    path("teams.csv", registration.TeamsCsv.as_view(), name="api-teams-csv"),
    path("members.csv", registration.MembersCsv.as_view(), name="api-members-csv"),
    path("registration-questions/", registration.RegistrationQuestions.as_view(), name="api-registration-questions"),
    path("team/", teams.OwnTeam.as_view(), name="api-team"),
    path("team/invitations/", teams.SentInvitations.as_view(), name="api-invite"),
    path("team/invitations/<int:pk>/", teams.SentInvitation.as_view(), name="api-cancel-invitation"),
    path("team/members/<int:pk>/", teams.Member.as_view(), name="api-member"),
    path("team/members/<int:pk>/lead/", teams.HandOver.as_view(), name="api-hand-over"),
    path("team/leave/", teams.Leave.as_view(), name="api-leave"),
    path("team/rejoin/", teams.Rejoin.as_view(), name="api-rejoin"),
    path("invitations/", teams.Invitations.as_view(), name="api-invitations"),
    path("invitations/<slug:token>/accept/", teams.Accept.as_view(), name="api-accept"),
    path("agreements/", agreements.Agreements.as_view(), name="api-agreements"),
    path("agreements/<slug:name>/", agreements.OneAgreement.as_view(), name="api-agreement"),
    path("agreements/<slug:name>/signatures/", agreements.Signatures.as_view(), name="api-signatures"),
    path("agreements/<slug:name>/attestations/", agreements.Attestations.as_view(), name="api-attestations"),
    path("releases/", releases.Releases.as_view(), name="api-releases"),
    path("releases/<slug:name>/download/", releases.Download.as_view(), name="api-download"),
    path("resources/", resources.Resources.as_view(), name="api-resources"),
    path("resources/<int:pk>/", resources.OneResource.as_view(), name="api-resource"),
    path("pages/", pages.Pages.as_view(), name="api-pages"),
    path("pages/<slug:name>/", pages.OnePage.as_view(), name="api-page"),
    path("pages/<slug:name>/<str:image>", pages.Image.as_view(), name="api-page-image"),
    path("answers/", inquiries.PublishedAnswers.as_view(), name="api-answers"),
    path("inquiries/", inquiries.Inquiries.as_view(), name="api-inquiries"),
    path("inquiries/<int:pk>/", inquiries.OneInquiry.as_view(), name="api-inquiry"),
    path("inquiries/<int:pk>/withdraw/", inquiries.Withdraw.as_view(), name="api-withdraw-inquiry"),
    path("inquiries/<int:pk>/answer/", inquiries.Answer.as_view(), name="api-answer-inquiry"),
    path("inquiries/<int:pk>/publish/", inquiries.Publish.as_view(), name="api-publish-answer"),
    path("inquiries/<int:pk>/unpublish/", inquiries.Unpublish.as_view(), name="api-unpublish-answer"),
]
urlpatterns = [
    path("schema/", docs.Schema.as_view(), name="api-schema"),
    path("docs/", docs.docs, name="api-docs"),
    path("account/", challenges.Account.as_view(), name="api-account"),
    path("challenges/", challenges.Challenges.as_view(), name="api-challenges"),
    path("challenges/<slug:slug>/", include(inside_a_challenge)),
]
