"""The track in which a run is ranked."""

from collections.abc import Iterable

from challenge.models import Challenge, Resource
from challenge.policy.resources import counts_as_public
from submissions.models import Run


def declared_track(challenge: Challenge, resources: Iterable[Resource], private_resources: str) -> str:
    """Return the track that these resources give: public only if every one is listed and counts as public."""
    if not challenge.has_tracks:
        return Run.Track.ALL
    if private_resources.strip():
        return Run.Track.PRIVATE
    if all(counts_as_public(resource, challenge) for resource in resources):
        return Run.Track.PUBLIC
    return Run.Track.PRIVATE


def track_of(run: Run, challenge: Challenge) -> str:
    """Return the run's track: the one that an organizer set, or else the one that its resources give."""
    if not challenge.has_tracks:
        return Run.Track.ALL
    if run.track_override:
        return run.track_override
    return declared_track(challenge, run.resources.all(), run.private_resources)
