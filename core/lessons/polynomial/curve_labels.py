"""Direct labels on curves, which are easier to read than a legend."""

from collections.abc import Mapping

import numpy as np

from ...board.layers import Label, Path
from ...board.view import View
from ...run import Floats, select_step_indices

# As fractions of the viewport, on a phone. A label is centred half its height above its anchor.
LABEL_WIDTH, LABEL_HEIGHT = 0.24, 0.1
RENDER_MARGIN = 1 / 7  # the largest fraction of the render bounds that lies beyond an edge of the viewport
ANCHOR_STRIDE = 5  # curve samples per alternative anchor
MAX_AVOIDED_POINTS = 100


def estimate_viewport(render_bounds: View, default_bounds: View) -> View:
    """Return the part of `render_bounds` that the board most likely shows."""
    if render_bounds.contains(default_bounds):
        return default_bounds
    return render_bounds.pad(-RENDER_MARGIN, -RENDER_MARGIN)


def create_curve_labels(curves: Mapping[str, Path], viewport: View, points: Floats) -> list[Label]:
    """Return a label for each of `curves` that has room for one. All of them share their x.

    A label's last anchor is in `viewport`, where its curve is flat and clear of the other curves, the
    other labels and `points`. Those before it are alternatives for a zoom, in increasing order of preference.
    """
    xy = np.array([path.xy for path in curves.values()])
    x, y = ((xy - viewport.corners[0]) / viewport.size).transpose(2, 0, 1)
    is_free = (np.abs(x - 0.5) < (1 - LABEL_WIDTH) / 2) & (y > 0.02) & (y < 1 - LABEL_HEIGHT)
    steepness = np.abs(np.gradient(y, axis=1) / np.gradient(x, axis=1))
    sample = points[select_step_indices(len(points), MAX_AVOIDED_POINTS)]
    point_x, point_y = ((sample - viewport.corners[0]) / viewport.size).T[:, :, None]
    alternatives, labels = np.arange(0, x.shape[1], ANCHOR_STRIDE), []
    for i, (name, path) in enumerate(curves.items()):
        if not is_free[i].any():
            continue
        distances = np.abs(np.delete(y, i, axis=0) - y[i] - LABEL_HEIGHT / 4)
        score = distances.min(axis=0, initial=1.5 * LABEL_HEIGHT) / (1 + steepness[i])
        is_covered = (np.abs(point_x - x[i]) < LABEL_WIDTH / 4) & (
            np.abs(point_y - y[i] - LABEL_HEIGHT / 2) < LABEL_HEIGHT / 2
        )
        score /= 1 + 10 * is_covered.sum(axis=0)
        anchor = np.where(is_free[i], score, -np.inf).argmax()
        is_free &= (np.abs(x - x[i, anchor]) >= LABEL_WIDTH) | (np.abs(y - y[i, anchor]) >= LABEL_HEIGHT)
        anchors = np.append(alternatives[score[alternatives].argsort()], anchor)
        labels.append(Label(xy[i, anchors], path.colour, text=name))
    return labels
