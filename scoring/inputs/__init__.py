"""From a folder or an archive to documents: listing files within limits, and finding which answers which text."""
