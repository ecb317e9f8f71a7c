"""What the result pages and the API share. A page is a list of sections, whose tables download as CSV and LaTeX."""
