"""The app's registration with Django."""

from django.apps import AppConfig


class SubmissionsConfig(AppConfig):
    name = "submissions"

    def ready(self) -> None:
        """Have every edit of the set-up first publish the results that are due."""
        from challenge.services.timeline import BEFORE_EDIT
        from submissions.services.results.publishing import publish_all_due

        BEFORE_EDIT.append(publish_all_due)
