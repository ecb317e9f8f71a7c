"""The WSGI application, for running the site under a server other than its own."""

import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "sharedtask.settings")
application = get_wsgi_application()
