"""The admin site: which pages it has, and its menus."""

from challenge import models
from challenge.admin import (
    agreements,
    announcements,
    audit,
    downloads,
    extensions,
    inquiries,
    mail,
    new_challenges,
    pages,
    rankings,
    registration,
    releases,
    resources,
    roles,
    signatures,
    teams,
    timeline,
    users,
)
from challenge.admin.site import OrganizerSite
from challenge.policy.inquiries import uses_inquiries
from submissions.admin import (
    archive,
    dashboard,
    datasets,
    home,
    papers,
    preview,
    questions,
    rescoring,
    runs,
    score_imports,
    tasks,
)
from submissions.models import Paper, Rescore, Run, ScoreImport

site = OrganizerSite(
    challenge_menu={
        "Home": [("Home", "home")],
        "Set-up": [
            ("Timeline", "milestone-list"),
            ("Agreements", "agreement-list"),
            ("Datasets", "dataset-list"),
            ("Releases", "release-list"),
            ("Tasks", "task-list"),
            ("Questions", "question-list"),
            ("Pages", "page-list"),
            ("Settings", "challenge-settings"),
            ("Roles", "role-list"),
            ("Readiness", "readiness"),
            ("Preview", "preview"),
        ],
        "Participants": [
            ("Teams", "team-list"),
            ("Signatures", "signature-list"),
            ("Resources", "resource-list"),
            ("Inquiries", "inquiry-list"),
            ("Papers", "paper-list"),
            ("Announcements", "announcement-list"),
        ],
        "Runs": [
            ("Dashboard", "dashboard"),
            ("All runs", "run-list"),
            ("Extensions", "extension-list"),
            ("Corrections", "rescore-list"),
            ("Imported scores", "scoreimport-list"),
        ],
        "Records": [("Audit log", "auditentry-list"), ("Downloads", "download-list"), ("Outbox", "mail-list")],
    },
    shown_if={"inquiry-list": uses_inquiries, "paper-list": lambda challenge: challenge.has_papers},
    site_menu={
        "Challenges": [("Challenges", "index")],
        "Accounts": [("Accounts", "user-list")],
        "Outbox": [("Outbox", "mail-list")],
        "Audit log": [("Audit log", "auditentry-list")],
    },
)

site.add_page("new/", new_challenges.new_empty, "new", site_wide=True)
site.add_page("new/template/", new_challenges.new_from_template, "new-from-template", site_wide=True)
site.add_page("new/copy/", new_challenges.new_copy, "new-copy", site_wide=True)
site.add_page("", home.home, "home", *models.Role.Kind.values)
site.add_page("readiness/", home.readiness_page, "readiness")
site.add_page("preview/", preview.preview, "preview")
site.add_page("dashboard/", dashboard.dashboard, "dashboard")

site.register(models.Agreement, agreements.AgreementAdmin)
site.register(models.Announcement, announcements.AnnouncementAdmin)
site.register(models.AuditEntry, audit.AuditAdmin)
site.register(models.Challenge, archive.ChallengeAdmin)
site.register(models.Dataset, datasets.DatasetAdmin)
site.register(models.Download, downloads.DownloadAdmin)
site.register(models.Extension, extensions.ExtensionAdmin)
site.register(models.Inquiry, inquiries.InquiryAdmin)
site.register(models.Mail, mail.MailAdmin)
site.register(models.Milestone, timeline.MilestoneAdmin)
site.register(models.Page, pages.PageAdmin)
site.register(models.Question, questions.QuestionAdmin)
site.register(models.RegistrationQuestion, registration.RegistrationQuestionAdmin)
site.register(models.Ranking, rankings.RankingAdmin)
site.register(models.Release, releases.ReleaseAdmin)
site.register(models.Resource, resources.ResourceAdmin)
site.register(models.Role, roles.RoleAdmin)
site.register(models.Signature, signatures.SignatureAdmin)
site.register(models.Task, tasks.TaskAdmin)
site.register(models.Team, teams.TeamAdmin)
site.register(models.User, users.UserAdmin)
site.register(Paper, papers.PaperAdmin)
site.register(Rescore, rescoring.RescoreAdmin)
site.register(ScoreImport, score_imports.ScoreImportAdmin)
site.register(Run, runs.RunAdmin)
