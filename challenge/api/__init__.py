"""The participants' API. The docstrings of its views and serializers are published in the OpenAPI schema."""
