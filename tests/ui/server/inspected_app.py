"""The real app, with a route that lists the live objects that hold a visitor's data."""

import gc
import re

import streamlit as st
from google.protobuf.message import Message
from starlette.responses import JSONResponse
from starlette.routing import Route

from ui import navigation
from ui.server import memory, routes, warm_up

MARKER = re.compile(rb"private-(\w+?)-\d{4}")  # which the pattern's own text does not match
TRACKED_CLASSES = ("RequestHandler", "File", "ParsedTable", "DataFrame")


def find_markers(value):
    if Message in type(value).__mro__:  # `isinstance` would resolve lazy proxies
        value = value.SerializePartialToString()
    elif type(value) is str:
        value = value.encode(errors="replace")
    return MARKER.findall(value) if type(value) in (bytes, bytearray) else []


async def list_live_data(_request):
    """List the tracked objects and markers, without a garbage collection: the app must do that itself."""
    gc.disable()
    gc.unfreeze()  # `get_objects` omits frozen objects
    containers = gc.get_objects()
    gc.freeze()
    gc.enable()
    names = {name for value in containers if (name := type(value).__name__) in TRACKED_CLASSES}
    values = {id(value): value for value in gc.get_referents(*containers)}.values()
    names |= {marker.decode() for value in values for marker in find_markers(value)}
    return JSONResponse(sorted(names))


def main():
    navigation.run_app()


memory.SWEEP_INTERVAL_SECONDS = 0.2
warm_up.IDLE_SECONDS = 3600  # so that it compiles no colour kernels
all_routes = [Route("/live-data", list_live_data), *routes.create_routes()]
app = st.App(main, routes=all_routes, lifespan=warm_up.lifespan)
