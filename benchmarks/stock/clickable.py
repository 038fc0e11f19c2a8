"""A clickable, animated fit made the stock way: st.plotly_chart over a hidden grid of markers.

It is optimised: frames of one byte a cell, without their axes, and Fitscope's own Streamlit settings.
The query parameter `points` is the initial point count.
"""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

if "points" not in st.session_state:
    point_count = int(st.query_params.get("points", 40))
    st.session_state.points = np.random.default_rng(0).normal(size=(point_count, 2)).tolist()


def add_point() -> None:
    st.session_state.points += [[hit["x"], hit["y"]] for hit in st.session_state.chart.selection.points[:1]]


points = np.array(st.session_state.points)
phi, t = np.column_stack([np.ones(len(points)), points]), points.sum(axis=1) > 0
axis, w, fields = np.linspace(-3, 3, 50), np.zeros(3), []
for _ in range(60):
    w = w + 0.01 * (t - 1 / (1 + np.exp(-phi @ w))) @ phi
    p = 1 / (1 + np.exp(-(w[0] + w[1] * axis + w[2] * axis[:, None])))
    fields.append((255 * p).astype(np.uint8))

grid_x, grid_y = (coordinates.ravel() for coordinates in np.meshgrid(*[np.linspace(-3, 3, 25)] * 2))
traces = [
    go.Heatmap(x=axis, y=axis, z=fields[-1], showscale=False, hoverinfo="skip"),
    go.Scatter(x=points[:, 0], y=points[:, 1], mode="markers", hoverinfo="skip"),
    go.Scatter(x=grid_x, y=grid_y, mode="markers", marker={"opacity": 0, "size": 20}),
]
figure = go.Figure(traces, frames=[go.Frame(data=[go.Heatmap(z=z)], traces=[0]) for z in fields])
st.plotly_chart(figure, key="chart", on_select=add_point, selection_mode="points")
