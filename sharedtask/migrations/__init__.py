"""This app has no models. Its migration makes the shared cache's table."""
