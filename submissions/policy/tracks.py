"""The track in which a run is ranked."""

from collections.abc import Iterable

from challenge.models import Challenge, Resource
from challenge.policy.resources import counts_as_public
from submissions.models import Run


def declared_track(challenge: Challenge, resources: Iterable[Resource], private_resources: str) -> str:
    if not challenge.has_tracks:
        return Run.Track.ALL
    public = not private_resources.strip() and all(counts_as_public(resource, challenge) for resource in resources)
    return Run.Track.PUBLIC if public else Run.Track.PRIVATE


def track_of(run: Run, challenge: Challenge) -> str:
    if challenge.has_tracks and run.track_override:
        return run.track_override
    return declared_track(challenge, run.resources.all(), run.private_resources)
