"""The steps of an export: visit the pages, make them work from disk, and add the citation."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from django.db.models import Max

from challenge.models import Challenge
from challenge.refusals import Conflict
from sharedtask.export.citation import bibtex, citation_file
from sharedtask.export.crawl import Crawl
from sharedtask.export.folder import replacing_export
from sharedtask.export.rewriting import static_page
from submissions.models import Edition
from submissions.services.results.publishing import publish_if_due

MOST_CHOICES = 200


def export(
    challenge: Challenge, folder: Path, now: datetime, most_choices: int, on_page: Callable[[int], None]
) -> Crawl:
    """Write the challenge as the public sees it at `now` into the folder. Return the crawl, which says what it has."""
    if challenge.status == Challenge.Status.DRAFT:
        raise Conflict("draft", f"“{challenge.slug}” is a draft, so the public sees nothing. Make it public first.")
    for task in challenge.tasks.with_related():
        publish_if_due(task, now)
    published = Edition.objects.filter(task__challenge=challenge).published()
    edition_count = published.count()
    last_published = published.aggregate(last=Max("published_at"))["last"] or now
    released = last_published.astimezone(challenge.zone).date()
    made_on = now.astimezone(challenge.zone).date().isoformat()

    with replacing_export(folder, challenge.slug) as staging:
        crawl = Crawl(challenge, staging, now, most_choices)
        crawl.run(on_page)
        for page in crawl.pages:
            path = staging / crawl.saved[page]
            path.write_bytes(static_page(path.read_bytes(), page, crawl.saved, made_on))
        (staging / "citation.bib").write_text(bibtex(challenge, released), encoding="utf-8")
        (staging / "CITATION.cff").write_text(citation_file(challenge, released), encoding="utf-8")
        # A correction may hide a name that the pages saved before it still show.
        if published.count() != edition_count or not crawl.pages:
            raise Conflict("changed_meanwhile", "What is public changed during the export. Run it again.")
    return crawl
