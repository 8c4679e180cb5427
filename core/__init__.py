"""Collect, augment and train on handwritten math symbols, and read them in a calculator.

This is the front door, and the core that every stage builds on. The core imports no stage: each name below is
imported when it is first used, so `import inkcalc` costs nothing.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from inkcalc.augment.bitmaps import Augmenter, batches
    from inkcalc.augment.grow import grow
    from inkcalc.augment.settings import Settings
    from inkcalc.augment.synthesise import synthesise
    from inkcalc.calc.calculator import Calculator
    from inkcalc.collector.importing import merge
    from inkcalc.collector.withdraw import withdraw
    from inkcalc.data.dataset import Dataset
    from inkcalc.errors import InkcalcError
    from inkcalc.loading import load
    from inkcalc.model import Model
    from inkcalc.train.advice import advise
    from inkcalc.train.audit import audit
    from inkcalc.train.evaluate import compare, evaluate
    from inkcalc.train.export import export
    from inkcalc.train.export.models import export_model
    from inkcalc.train.training import Plan
    from inkcalc.train.training import train as train_model

__version__ = "0.2.0"

__all__ = [
    "Augmenter", "Calculator", "Dataset", "InkcalcError", "Model", "Plan", "Settings", "__version__", "advise",
    "audit", "batches", "compare", "evaluate", "export", "export_model", "grow", "load", "merge", "synthesise",
    "train_model", "withdraw",
]  # fmt: skip

_HOMES = {
    "Augmenter": "augment.bitmaps:Augmenter",
    "Calculator": "calc.calculator:Calculator",
    "Dataset": "data.dataset:Dataset",
    "InkcalcError": "errors:InkcalcError",
    "Model": "model:Model",
    "Plan": "train.training:Plan",
    "Settings": "augment.settings:Settings",
    "advise": "train.advice:advise",
    "audit": "train.audit:audit",
    "batches": "augment.bitmaps:batches",
    "compare": "train.evaluate:compare",
    "evaluate": "train.evaluate:evaluate",
    "export": "train.export:export",
    "export_model": "train.export.models:export_model",
    "grow": "augment.grow:grow",
    "load": "loading:load",
    "merge": "collector.importing:merge",
    "synthesise": "augment.synthesise:synthesise",
    "train_model": "train.training:train",  # `inkcalc.train` is the package
    "withdraw": "collector.withdraw:withdraw",
}

if not TYPE_CHECKING:  # a type checker that saw this would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'inkcalc' has no attribute {name!r}")
        return resolve_name(f"inkcalc.{_HOMES[name]}")


def __dir__() -> list[str]:
    return __all__
