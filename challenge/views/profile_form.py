"""A person's name and affiliation, at sign-up and on their account page.

allauth imports this while it defines its own forms, so it must import none of them.
"""

from django import forms
from django.http import HttpRequest

from challenge.models import User


class ProfileForm(forms.Form):
    name = forms.CharField(
        label="Your name", max_length=150, required=False, widget=forms.TextInput({"autocomplete": "name"})
    )
    affiliation = forms.CharField(
        label="Your affiliation",
        max_length=200,
        required=False,
        widget=forms.TextInput({"autocomplete": "organization"}),
        help_text="Your teams and their challenges' organizers see both.",
    )

    def signup(self, request: HttpRequest, user: User) -> None:
        """Complete the account that allauth has just made."""
        user.name = self.cleaned_data["name"]
        user.affiliation = self.cleaned_data["affiliation"]
        user.save(update_fields=["name", "affiliation"])
