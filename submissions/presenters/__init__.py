"""What the pages, the API and the admin share: forms, and runs and results put into words and tables."""
