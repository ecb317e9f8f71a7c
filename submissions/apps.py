"""The app's registration with Django."""

from django.apps import AppConfig


class SubmissionsConfig(AppConfig):
    name = "submissions"

    def ready(self) -> None:
        """Have every edit of the set-up first publish the results that are due, and remember sign-outs."""
        from django.contrib.auth.signals import user_logged_out

        from challenge.services.timeline import BEFORE_EDIT
        from submissions.services.results.publishing import publish_all_due
        from submissions.services.sign_ins import remember_sign_out

        BEFORE_EDIT.append(publish_all_due)
        user_logged_out.connect(remember_sign_out)
