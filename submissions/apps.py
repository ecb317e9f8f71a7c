"""The app's registration with Django."""

from django.apps import AppConfig


class SubmissionsConfig(AppConfig):
    name = "submissions"

    def ready(self) -> None:
        """Have every edit of the set-up first publish the results that are due, and remember sign-outs.

        Deleting a draft first removes its baselines.
        """
        from django.contrib.auth.signals import user_logged_out

        from challenge.services.gold_checks import LARGE_GOLD_TRIALS
        from challenge.services.status import BEFORE_DELETE
        from challenge.services.timeline import BEFORE_EDIT
        from submissions.services.baselines import remove_all_baselines
        from submissions.services.results.publishing import publish_all_due
        from submissions.services.scoring_limits import try_scoring
        from submissions.services.sign_ins import remember_sign_out

        BEFORE_EDIT.append(publish_all_due)
        BEFORE_DELETE.append(remove_all_baselines)
        LARGE_GOLD_TRIALS.append(try_scoring)
        user_logged_out.connect(remember_sign_out)
