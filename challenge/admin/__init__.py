"""The organizer's pages. `submissions.admin` puts them together into the site at /admin/."""
