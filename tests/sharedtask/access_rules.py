"""Who may open each URL, by its name. A URL that is missing here fails the access test.

The objects in the URLs belong to the owner's team, of which `unsigned` and `revoked` are members too.
"""

PHASES = ["before", "during", "after", "published"]
SIGNED = {"owner", "rival"}
TEAM = {"owner", "unsigned", "revoked"}
PARTICIPANTS = SIGNED | TEAM
SIGNED_IN = PARTICIPANTS | {"stranger", "reviewer", "foreign organizer"}
EVERYONE = SIGNED_IN | {"public"}
NOBODY = set()


def since(phase, people):
    return {each: people if PHASES.index(each) >= PHASES.index(phase) else NOBODY for each in PHASES}


def until(phase, people):
    return {each: people if PHASES.index(each) <= PHASES.index(phase) else NOBODY for each in PHASES}


def only(phase, people):
    return {each: people if each == phase else NOBODY for each in PHASES}


def always(people):
    return since("before", people)


def admin(names):
    return " ".join(f"admin:{name}" for name in names.split())


# Exactly these people get the page. Organizers and site administrators are not among those who are tried.
PAGES = [
    (always(EVERYONE), "home healthz rules calendar agreement challenge task challenge-results"),
    (always(EVERYONE), "api-schema api-docs api-challenges api-challenge api-announcements api-calendar"),
    (always(EVERYONE), "api-agreements api-agreement api-releases api-tasks api-task"),
    (always(EVERYONE), "api-registration-questions"),
    (always(NOBODY), "api-teams-csv api-members-csv"),
    (always(NOBODY), admin("team-export registrationquestion-list registrationquestion-add")),
    (always(NOBODY), admin("registrationquestion registrationquestion-delete")),
    (always(SIGNED_IN), "account team invitation api-account api-invitations api-runs"),
    (always(EVERYONE), "papers api-papers"),
    (always(TEAM), "paper-pdf api-paper-pdf api-paper"),  # Its team has not agreed to make it public.
    (always(NOBODY), "api-papers-zip " + admin("paper-list paper paper-code paper-download paper-accept paper-reject")),
    (always(PARTICIPANTS), "resources api-resources api-team"),
    (since("during", SIGNED), "sample"),
    (since("after", SIGNED), "download api-download"),
    (always(TEAM), "run api-run"),
    (always({"owner"}), "run-file api-run-file upload api-upload"),
    (since("published", TEAM), "run-analysis api-run-analysis"),
    (always(EVERYONE), "challenge-systems api-systems api-systems-csv api-systems-tex"),
    (since("published", EVERYONE), "results-figures results-summary"),
    (since("published", {"owner"}), "run-errors run-note run-passage api-passage"),
    (always(NOBODY), "hardest-cases api-hardest-cases api-hardest-cases-csv api-hardest-cases-tex"),
    (since("published", EVERYONE), "results results-runs results-significance results-analysis results-compare"),
    (since("published", EVERYONE), "results-systems results-corpus results-bundle api-leaderboard api-significance"),
    (since("published", EVERYONE), "api-result-tables api-results-csv api-results-tex api-results-bundle api-editions"),
    (always(EVERYONE), "api-rankings"),
    (since("published", EVERYONE), "ranking api-ranking"),
    (always(NOBODY), admin("ranking-add ranking-list ranking ranking-delete")),
    (always(EVERYONE), "logo api-pages"),
    (always(PARTICIPANTS | {"reviewer"}), "page page-image api-page api-page-image api-answers"),  # It is not public.
    (always(SIGNED_IN), "inquiries api-inquiries"),
    (always({"owner"}), "api-inquiry"),
    (always(NOBODY), admin("page-add page-list page page-delete page-preview")),
    (always(NOBODY), admin("inquiry-list inquiry inquiry-answer inquiry-publish inquiry-correct inquiry-unpublish")),
    (always({"reviewer", "foreign organizer"}), admin("index")),
    (always({"reviewer"}), admin("home signature-list signature signature-evidence")),
    (always({"reviewer"}), admin("signature-accept signature-reject signature-revoke")),
    (always(NOBODY), "publishing api-unknown api-judge api-judge-gold"),
    (always(NOBODY), "resource"),  # Every phase is after the cut-off.
    (always(NOBODY), admin("extension-cancel resource-edit resource-remove run-remove agreement-accept-earlier")),
    (always(NOBODY), admin("readiness preview dashboard auditentry-list download-list download-export")),
    (always(NOBODY), admin("challenge-settings challenge-open challenge-hide challenge-reopen challenge-delete")),
    (always(NOBODY), admin("challenge-archive challenge-erase new new-from-template new-copy")),
    (always(NOBODY), admin("agreement-add agreement-list agreement agreement-delete")),
    (always(NOBODY), admin("announcement-list announcement-post announcement-remove")),
    (always(NOBODY), admin("dataset-add dataset-list dataset dataset-delete dataset-version dataset-file")),
    (always(NOBODY), admin("dataset-parts dataset-job release-file")),
    (always(NOBODY), admin("extension-list extension-grant mail-list mail mail-retry")),
    (always(NOBODY), admin("milestone-add milestone-list milestone milestone-delete")),
    (always(NOBODY), admin("question-add question-list question question-delete")),
    (always(NOBODY), admin("release-add release-list release release-delete release-retract release-restore")),
    (always(NOBODY), admin("resource-list resource-add resource-proprietary resource-available")),
    (always(NOBODY), admin("role-list role-give role-remove task-add task-list task task-delete")),
    (always(NOBODY), admin("team-list team team-approve team-reject team-disqualify team-reinstate team-verify")),
    (always(NOBODY), admin("team-add-member team-hand-over team-remove-member team-details")),
    (always(NOBODY), admin("rescore-list rescore rescore-apply rescore-drop run-list run run-file run-upload")),
    (always(NOBODY), admin("run-baseline run-admit run-retry run-reclassify run-reinstate run-give-back")),
    (
        always(NOBODY),
        admin("run-disqualify run-judge-again user-list user user-add user-verify user-promote user-demote"),
    ),
    (always(NOBODY), admin("task-check-gold")),
    (always(NOBODY), admin("task-scorer scoreimport-list scoreimport scoreimport-add scoreimport-runs")),
    (always(NOBODY), admin("scoreimport-apply scoreimport-drop")),
    (always(NOBODY), admin("user-remove-second-factor user-deactivate user-activate")),
]

# Routes that only act. Exactly these people succeed, with a request that is otherwise good.
ACTIONS = [
    (only("during", {"owner"}), "withdraw api-withdraw choose api-choose"),
    (until("during", {"stranger", "foreign organizer"}), "api-teams"),  # Registration closes with the last task.
    (until("during", SIGNED), "api-invite"),  # Each to their own team.
    (always({"owner"}), "api-cancel-invitation api-member api-hand-over"),
    (always(PARTICIPANTS - {"owner"}), "api-leave"),  # The lead of others must hand over first.
    # For a member it only confirms what is so.
    (until("during", TEAM | {"stranger"}) | {"after": TEAM, "published": TEAM}, "api-accept"),
    (always(SIGNED_IN - SIGNED), "api-signatures"),
    (since("during", SIGNED), "api-check"),
    (always({"owner"}), "api-withdraw-inquiry"),
    (always(NOBODY), "api-answer-inquiry api-publish-answer api-unpublish-answer"),
    (always(TEAM), "api-paper-consent"),
    (always(NOBODY), "attest api-attestations"),  # No agreement has ended.
    (always(NOBODY), "api-judge-claims api-judge-claim"),
    (always(NOBODY), "api-imports api-apply-import api-drop-import"),
    (always(NOBODY), "api-rejoin api-resource"),  # Nobody has left a team, and the cut-off has passed.
]
# These succeed and change nothing. Any other success must show in the audit log.
CHANGES_NOTHING = {"api-paper-consent": TEAM, "api-check": SIGNED, "api-accept": TEAM}

# django-allauth's pages, which concern only the visitor's own account. They are searched for markers like the rest.
OWN_ACCOUNT = """
admin:login account_login account_logout account_inactive account_signup account_reauthenticate
account_request_reauthentication_code account_confirm_reauthentication_code account_email
account_email_verification_sent account_change_password account_set_password account_reset_password
account_confirm_login_code account_confirm_email account_reset_password_from_key_done account_reset_password_from_key
account_reset_password_done mfa_index mfa_authenticate mfa_reauthenticate mfa_activate_totp mfa_deactivate_totp
mfa_view_recovery_codes mfa_generate_recovery_codes mfa_download_recovery_codes
openid_connect_login openid_connect_callback socialaccount_signup socialaccount_connections
socialaccount_login_cancelled socialaccount_login_error
"""

# Who may come across each planted marker, anywhere.
MARKERS = {
    "note": since("during", SIGNED) | {"before": {"owner"}},  # The owner's run, which exists in every phase, quotes it.
    "gold": since("after", SIGNED),
    "run": always({"owner"}),
    "paper": always(TEAM),
    "evidence": always({"reviewer"}),
    "inquiry": always({"owner"}),
    "participants": always(PARTICIPANTS | {"reviewer"}),  # In a page, its image and a published answer.
    "score": since("published", EVERYONE),
    "invitation": always({"owner", "stranger"}),
}
