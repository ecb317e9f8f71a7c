"""Editions of a task's results: prepared by the worker, published once, and then only read."""

from submissions.services.results.drafts import BUILDING, prepare_editions, prepare_now, rebuild
from submissions.services.results.publishing import publish, show_scores

__all__ = ["BUILDING", "prepare_editions", "prepare_now", "publish", "rebuild", "show_scores"]
