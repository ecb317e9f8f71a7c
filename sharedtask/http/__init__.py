"""What the site does for every request, whichever app answers it: middleware, error pages, health and static files."""

from collections.abc import Callable

from django.http import HttpRequest
from django.http.response import HttpResponseBase

# What a middleware wraps, and what it returns.
Handler = Callable[[HttpRequest], HttpResponseBase]
