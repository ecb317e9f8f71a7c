"""In release 0.1, “Change address” left an unconfirmed account with no email address. It gets the one it asked for."""

from typing import Any

from django.db import migrations


def restore_blank_email(apps: Any, schema_editor: Any) -> None:
    users = apps.get_model("challenge", "User").objects
    for wanted in apps.get_model("account", "EmailAddress").objects.filter(user__email=""):
        if not users.filter(email__iexact=wanted.email).exists():
            users.filter(pk=wanted.user_id).update(email=wanted.email)


class Migration(migrations.Migration):
    dependencies = [("sharedtask", "0001_cache_table"), ("challenge", "0001_initial"), ("account", "0001_initial")]
    operations = [migrations.RunPython(restore_blank_email, migrations.RunPython.noop)]
