"""The wheel also installs this file as fitscope/notebook.py, for `from fitscope import notebook`.

A file of that name in the root of a clone would shadow Jupyter's `notebook` package.
"""

from fitscope.core.notebook import board

__all__ = ["board"]
