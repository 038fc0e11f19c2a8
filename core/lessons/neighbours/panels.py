"""The panels of k-nearest neighbours."""

from ..shared.confusion import render_confusion_panel

PANELS = {"confusion": render_confusion_panel}
