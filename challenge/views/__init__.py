"""The participants' pages. Each reads a request, calls a service, and shows the result or the reason."""
