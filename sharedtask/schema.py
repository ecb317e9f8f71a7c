"""Gives a new site its tables in one step. Replaying every migration would take ten times as long."""

from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def create_tables_if_empty(executor: MigrationExecutor) -> None:
    """Make an empty database's tables from the models, and record every migration as applied.

    So a migration may change the tables only to match the models, and may only change rows that are already there.
    """
    if connection.introspection.table_names():
        return
    with connection.schema_editor() as editor:
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        call_command("createcachetable", verbosity=0)
        editor.create_model(executor.recorder.Migration)
        for app, name in executor.loader.graph.nodes:
            executor.recorder.record_applied(app, name)
    executor.loader.build_graph()
    # With nothing to apply, this adds the content types and permissions.
    call_command("migrate", verbosity=0, interactive=False)
