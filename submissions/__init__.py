"""Runs, evaluations, published results and their pages."""
