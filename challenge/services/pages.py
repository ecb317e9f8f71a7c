"""What the admin and the definition file both do when they save a page, and what erasing does to pages."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import IO

from challenge.markup import image_names
from challenge.models import Challenge, Page, PageImage
from challenge.models.pages import Audience
from challenge.refusals import Invalid
from challenge.services.images import checked_image_name, store_image
from scoring.wording import clip, listing

LONGEST_TEXT = 200_000


def add_images(page: Page, uploads: Sequence[tuple[str, IO[bytes]]]) -> list[str]:
    """Add images, each in place of any of its name, and return their names. Call inside `editing`."""
    names = []
    for given_name, content in uploads:
        name = checked_image_name(given_name, content)
        if name in names:
            raise Invalid(f"Two of the images are called “{name}”. Rename one.")
        former = page.images.filter(name=name).first()
        stored = store_image(page.challenge, name, content, former.file if former else None)
        page.images.update_or_create(name=name, defaults={"file": stored})
        names.append(name)
    return names


def text_faults(text: str, images: Collection[str]) -> list[str]:
    """Return a sentence for each thing that is wrong with the text of a page that has these images."""
    if len(text) > LONGEST_TEXT:
        return [f"The text has more than {LONGEST_TEXT:,} characters. Split it into several pages."]
    if not text.strip():
        return ["The text is empty. Write some."]
    faults = []
    for name in dict.fromkeys(image_names(text)):
        if name not in images:
            faults.append(
                f"The text shows the image “{clip(name, 100)}”, which is not among the page's images "
                f"({listing(images) or 'it has none'}). Add the file, and show it by its name."
            )
    return faults


def check_page(page: Page) -> None:
    """Refuse a saved page whose text is faulty, or shows an image that the page lacks. Call inside `editing`."""
    faults = text_faults(page.text, [image.name for image in page.images.all()])
    if faults:
        raise Invalid(*faults)


def erase_participants_pages(challenge: Challenge, now: datetime) -> int:
    """Delete the pages that are for participants only, and mark their images as erased. Return how many those are."""
    pages = challenge.pages.filter(audience=Audience.PARTICIPANTS)
    images = PageImage.objects.filter(page__in=pages)
    count = challenge.files.filter(pk__in=images.values("file")).update(purged_at=now)
    pages.delete()
    return count
