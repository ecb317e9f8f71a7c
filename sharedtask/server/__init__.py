"""The processes of a running site: a supervisor, waitress and the django-q2 cluster."""
