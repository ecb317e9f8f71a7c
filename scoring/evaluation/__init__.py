"""Scoring one run against the gold: matching it, counting the matches, and the metrics of those counts."""
