"""Result pages. Each is a list of sections, whose tables also download as CSV and LaTeX."""
