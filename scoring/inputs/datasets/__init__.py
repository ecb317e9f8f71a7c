"""Datasets, apart from any one task: what they hold, and what a release of them may carry."""

from scoring.inputs.datasets.description import DatasetDescription, DocumentDescription, describe_dataset
from scoring.inputs.datasets.releases import release_files

__all__ = ["DatasetDescription", "DocumentDescription", "describe_dataset", "release_files"]
