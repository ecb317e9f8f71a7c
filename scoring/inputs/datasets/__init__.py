"""Datasets, apart from any one task: what they hold, and what a release of them may carry.

recognition.py, declared.py    what each file is; both give an inventory.py
description.py                 `describe_dataset`, from documents.py and proposals.py
releases.py                    `release_files` and `list_release`, from contents.py and released_tables.py
items.py, revealing.py         which answers a release carries, and whose they are; attachments.py for other files
giveaways.py                   answers among the inputs; it and revealing.py compare answers by agreement.py
"""

from scoring.inputs.datasets.attachments import attachment_problems
from scoring.inputs.datasets.description import DatasetDescription, describe_dataset
from scoring.inputs.datasets.documents import DocumentDescription
from scoring.inputs.datasets.items import carried_items, counted_items
from scoring.inputs.datasets.proposals import TableSample
from scoring.inputs.datasets.recognition import frozen_declaration
from scoring.inputs.datasets.releases import LeftOutFile, ReleasedFile, ReleaseListing, list_release, release_files
from scoring.inputs.datasets.revealing import Revealed, revealed_documents

__all__ = [
    "DatasetDescription",
    "DocumentDescription",
    "LeftOutFile",
    "ReleaseListing",
    "ReleasedFile",
    "Revealed",
    "TableSample",
    "attachment_problems",
    "carried_items",
    "counted_items",
    "describe_dataset",
    "frozen_declaration",
    "list_release",
    "release_files",
    "revealed_documents",
]
