"""The minimal Streamlit app with a Plotly chart: the baseline of `benchmarks.visitor loading`."""

import plotly.graph_objects as go
import streamlit as st

st.plotly_chart(go.Figure(go.Scatter(x=list(range(40)), y=list(range(40)), mode="markers")))
