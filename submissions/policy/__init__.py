"""Who may do what, and when. Nothing here writes."""
