"""Loads and dumps what a challenge says about itself: its pages, logo and citation."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

from challenge.definition.reading import read_text
from challenge.definition.schema import CitationTable, Definition, PageTable
from challenge.models import Challenge, Page, StoredFile
from challenge.refusals import Invalid
from challenge.services.citations import clean_citation
from challenge.services.images import remove_logo, set_logo
from challenge.services.pages import add_images, check_page


def load_pages(definition: Definition, challenge: Challenge, folder: Path) -> None:
    """Make the challenge's citation, logo and pages those of the definition. Call inside `editing`."""
    citation = definition.citation or CitationTable(title="", authors=[])
    for key, value in citation.model_dump().items():
        setattr(challenge, f"citation_{key}", value)
    clean_citation(challenge)
    challenge.save()

    if definition.logo:
        path = folder / definition.logo
        with _at("logo"), _open(path) as content:
            set_logo(challenge, path.name, content)
    else:
        remove_logo(challenge)

    challenge.pages.exclude(name__in=definition.pages).delete()
    for position, (name, table) in enumerate(definition.pages.items(), start=1):
        with _at(f"pages.{name}"):
            _load_page(challenge, name, table, position, folder)


def _load_page(challenge: Challenge, name: str, table: PageTable, position: int, folder: Path) -> None:
    if bool(table.text) == bool(table.text_file):
        raise Invalid("give either text or text_file.")
    page = challenge.pages.filter(name=name).first() or Page(challenge=challenge, name=name)
    page.title = table.title
    page.text = table.text or read_text(folder / table.text_file).replace("\r\n", "\n")
    page.position = position
    # A file that is silent does not make a stored page public.
    if "audience" in table.model_fields_set:
        page.audience = table.audience
    if "\0" in page.text:
        raise Invalid(f"{table.text_file} is not a text file. Save it as plain text.")
    page.save()
    with ExitStack() as stack:
        uploads = []
        for relative_path in table.images:
            path = folder / relative_path
            uploads.append((path.name, stack.enter_context(_open(path))))
        names = add_images(page, uploads)
    page.images.exclude(name__in=names).delete()
    check_page(page)


@contextmanager
def _at(place: str) -> Iterator[None]:
    """Begin each fault that the block finds with its place in the file."""
    try:
        yield
    except Invalid as invalid:
        raise Invalid(*(f"{place}: {cause}" for cause in invalid.causes)) from None


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}. Paths are relative to the definition file.") from None


def dump_pages(challenge: Challenge, folder: Path) -> dict[str, Any]:
    """Copy the logo and the pages' images into the folder, and return the definition's keys for this part."""
    data: dict[str, Any] = {}
    if challenge.logo:
        data["logo"] = _write_image(challenge.logo, folder, "logo")
    if challenge.citation:
        data["citation"] = {key: value for key, value in asdict(challenge.citation).items() if value}
    data["pages"] = {page.name: _page_table(page, folder) for page in challenge.pages.all()}
    return data


def _page_table(page: Page, folder: Path) -> dict[str, Any]:
    table: dict[str, Any] = {"title": page.title, "audience": page.audience, "text": page.text}
    table["images"] = [_write_image(image.file, folder, f"pages/{page.name}") for image in page.images.all()]
    return {key: value for key, value in table.items() if value}


def _write_image(image: StoredFile, folder: Path, subfolder: str) -> str:
    """Copy an image into a subfolder, and return its path relative to the folder."""
    (folder / subfolder).mkdir(parents=True, exist_ok=True, mode=0o700)
    with image.open() as source, (folder / subfolder / image.name).open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return f"{subfolder}/{image.name}"
