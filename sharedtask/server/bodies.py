"""The buffers that hold requests' bodies while they arrive, and the limits on them."""

import logging
import threading
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress

from django.conf import settings
from waitress.buffers import OverflowableBuffer

from sharedtask.http.body_limits import FORM_BYTES, NO_DISK_SPACE, TOO_MUCH_AT_ONCE

logger = logging.getLogger(__name__)
STRANGERS = "strangers"
# So much of any body is always taken, so that an ordinary form gets through whatever others send.
FREE_BYTES = 32 * 1024


class Shares:
    """How many bytes of bodies this process holds for each team, and for all strangers together."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: Counter[Hashable] = Counter()

    def take(self, holder: Hashable, size: int) -> bool:
        """Count these bytes against the holder's share, or return False if they do not fit."""
        with self._lock:
            if self._held[holder] + size > settings.MAX_WAITING_BYTES:
                return False
            self._held[holder] += size
            return True

    def give_back(self, holder: Hashable, size: int) -> None:
        with self._lock:
            self._held[holder] -= size


SHARES = Shares()


class LimitedBody(OverflowableBuffer):
    """A buffer for a request's body that drops it past its limit or its holder's share, or when the disk is full.

    A dropped body is still read to its end. Closing the connection would show the sender a reset, and never the reason.
    A body with no holder, which only the admin's users can send, counts against no share.
    """

    def __init__(self, overflow: int, limit: int, content_length: int, holder: Hashable | None) -> None:
        super().__init__(overflow)
        self.limit = limit
        self.holder = holder
        self.taken = 0  # Of the holder's share.
        self.dropped: int | None = None  # Once it is dropped: the limit that it exceeded, or another cause.
        if content_length > limit + FORM_BYTES:
            self.dropped = limit

    def append(self, data: bytes) -> None:
        if self.dropped is not None:
            return
        size = len(self) + len(data)
        try:
            if size > self.limit + FORM_BYTES:
                self.drop(self.limit)
            elif size > FREE_BYTES and not self._take_share(len(data)):
                self.drop(TOO_MUCH_AT_ONCE)
            else:
                super().append(data)
        except OSError as error:
            logger.error("An upload could not be kept in the temporary folder: %s.", error.strerror)
            self.drop(NO_DISK_SPACE)

    def _take_share(self, size: int) -> bool:
        if self.holder is None:
            return True
        if not SHARES.take(self.holder, size):
            return False
        self.taken += size
        return True

    def drop(self, reason: int) -> None:
        """Discard what has arrived, and all that follows."""
        self.close()
        self.dropped = reason
        self.buf = None
        self.strbuf = b""

    def close(self) -> None:
        taken, self.taken = self.taken, 0
        SHARES.give_back(self.holder, taken)
        with suppress(OSError):
            super().close()
