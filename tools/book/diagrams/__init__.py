"""A module's DIAGRAMS are functions, and each draws the file of its name in docs/diagrams/."""

from importlib import import_module
from pkgutil import iter_modules

ALL = [
    draw
    for module in iter_modules(__path__)
    for draw in import_module(f"{__name__}.{module.name}").DIAGRAMS
]
