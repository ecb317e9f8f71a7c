"""What pages and the API share about system papers: the form, and finding a paper's PDF."""

from typing import Any

from django import forms
from django.http import Http404

from challenge.models import StoredFile
from challenge.policy.users import Person
from challenge.presenters.forms import Form
from submissions.models import Paper
from submissions.policy.papers import can_read_paper


class PaperForm(Form):
    """Sends a paper, or changes `paper`. Its fields are those of `PaperChanges`."""

    title = forms.CharField(max_length=300)
    authors = forms.CharField(max_length=1000, help_text="In order, separated by commas.")
    pdf = forms.FileField(label="PDF", required=False, widget=forms.FileInput({"accept": ".pdf"}))
    remove_pdf = forms.BooleanField(label="Remove the present PDF", required=False)
    link = forms.URLField(
        max_length=500, required=False, assume_scheme="https", help_text="Give a PDF, a link to the paper, or both."
    )
    code = forms.FileField(
        label="Archive of your code",
        required=False,
        help_text="A zip or tar file, without the challenge's data. Only organizers get it, and it is never run.",
    )
    remove_code = forms.BooleanField(label="Remove the present archive", required=False)
    may_publish = forms.BooleanField(
        label="Our team agrees that anyone may read this paper",
        required=False,
        help_text="Only if it quotes no protected data. You can take this back at any time.",
    )

    def __init__(self, paper: Paper | None, *args: Any) -> None:
        super().__init__(*args)
        if paper:
            self.initial = {name: getattr(paper, name) for name in ("title", "authors", "link", "may_publish")}
        for name in ("pdf", "code"):
            if getattr(paper, name, None):
                self.fields[name].help_text = f"Leave it empty to keep the present one. {self.fields[name].help_text}"
            else:
                del self.fields[f"remove_{name}"]


def readable_pdf(person: Person, pk: int) -> StoredFile:
    """Return a paper's PDF. One that the person may not read is a 404, like one that does not exist."""
    paper = Paper.objects.with_related().filter(team__challenge=person.challenge, pk=pk).first()
    if paper is None or paper.pdf is None or not can_read_paper(person, paper):
        raise Http404("No paper that you may read has a PDF at this address.")
    return paper.pdf
