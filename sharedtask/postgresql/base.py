"""Django's PostgreSQL backend, with a health check that costs a request no round trip."""

import select

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    def is_usable(self) -> bool:
        """Whether the connection still works, found without a query where possible.

        A server that stops or restarts says so or hangs up, so an idle connection with nothing to read is healthy.
        """
        if self.connection is not None and not self.connection.closed and not self.errors_occurred:
            waiting = select.poll()
            waiting.register(self.connection.fileno(), select.POLLIN)
            if not waiting.poll(0):
                return True
        return super().is_usable()
