"""The result pages. What they show is built in `presenters.results`, which the API uses too."""
