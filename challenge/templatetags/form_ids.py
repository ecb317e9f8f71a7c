"""Replaces Django's `{% csrf_token %}`, so that every form, allauth's too, also carries an id of its own.

By that id, `sharedtask.http.repeated_forms` knows a form that is sent twice.
"""

import secrets

from django import template
from django.template.defaulttags import CsrfTokenNode
from django.utils.html import format_html

FORM_ID = "form_id"

register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Django's hidden field against forged requests, and a hidden field with a new random id."""
    token_field = CsrfTokenNode().render(context)
    # Without autocomplete="off", Firefox puts the old id back into a page that it has loaded again.
    id_field = '<input type="hidden" name="{}" value="{}" autocomplete="off">'
    return format_html("{}" + id_field, token_field, FORM_ID, secrets.token_hex(16))
