"""Prints a site's schema as JSON, to compare an upgraded site's with a new one's."""

import json

from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

# Django's own migrations and models disagree on the width of its id.
UNUSED_TABLES = {"auth_group_permissions"}


def dump():
    inspect = connection.introspection
    schema = {"migrations": sorted(MigrationRecorder(connection).applied_migrations())}
    with connection.cursor() as cursor:
        for table in set(inspect.table_names(cursor)) - UNUSED_TABLES:
            columns = inspect.get_table_description(cursor, table)
            constraints = inspect.get_constraints(cursor, table).values()
            schema[table] = {
                "columns": sorted([each.name, each.type_code, each.display_size, each.null_ok] for each in columns),
                "constraints": sorted(json.dumps(each, sort_keys=True) for each in constraints),
            }
    print(json.dumps(schema))
