"""Fitscope's navigation and routes. Start it with `streamlit run app.py`."""

import streamlit as st

from ui import navigation
from ui.server import routes, warm_up


def main() -> None:
    navigation.run_app()


app = st.App(main, routes=routes.create_routes(), lifespan=warm_up.lifespan)
