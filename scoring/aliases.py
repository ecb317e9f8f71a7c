"""Keeps the module paths of earlier releases importable.

An old path gives the very module that it moved to. Nothing is imported until it is asked for, since some of these
modules load numpy or rich.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED_MODULES = {
    "scoring.alignment": "scoring.evaluation.alignment",
    "scoring.archives": "scoring.inputs.archives",
    "scoring.corpus": "scoring.inputs.corpus",
    "scoring.counts": "scoring.evaluation.counts",
    "scoring.datasets": "scoring.inputs.datasets",
    "scoring.entries": "scoring.inputs.files",
    "scoring.layouts": "scoring.inputs.layouts",
    "scoring.metrics": "scoring.evaluation.metrics",
    "scoring.names": "scoring.inputs.names",
    "scoring.readers": "scoring.formats.readers",
    "scoring.readers.brat": "scoring.formats.readers.brat",
    "scoring.readers.brat_scheme": "scoring.formats.readers.brat.scheme",
    "scoring.readers.drift": "scoring.formats.readers.drift",
    "scoring.readers.i2b2": "scoring.formats.readers.i2b2",
    "scoring.recompute": "scoring.cli.recompute",
    "scoring.resampling": "scoring.analysis.resampling",
    "scoring.results": "scoring.evaluation.results",
    "scoring.significance": "scoring.analysis.significance",
    "scoring.sources": "scoring.inputs.sources",
    "scoring.tally": "scoring.evaluation.tally",
    "scoring.tasks": "scoring.evaluation.tasks",
    "scoring.terminal": "scoring.cli.terminal",
}


class _AliasImporter:
    """The finder and loader, in the sense of `importlib`, of the old paths."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in MOVED_MODULES:
            return None
        # The base class that the annotation asks for, importlib.abc.Loader, is slow to import.
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Let Python make an empty placeholder."""

    def exec_module(self, placeholder: ModuleType) -> None:
        """Put the real module in the placeholder's place. An import returns whatever `sys.modules` holds after this."""
        old_path = placeholder.__name__
        sys.modules[old_path] = import_module(MOVED_MODULES[old_path])


def install() -> None:
    """Make the old paths importable."""
    # It goes first, or Python's own finder would load a second copy of each module in a package that has moved.
    sys.meta_path.insert(0, _AliasImporter())


def moved_submodule(package: str, name: str) -> ModuleType:
    """Return a moved module that is reached as an attribute, such as `scoring.counts` after `import scoring`."""
    old_path = f"{package}.{name}"
    if old_path not in MOVED_MODULES:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return import_module(old_path)
