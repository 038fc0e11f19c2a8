"""The front end's POST endpoint. It runs no script, so a click redraws nothing of Streamlit's."""

import secrets
from weakref import WeakValueDictionary

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from core.frontend.handler import RequestHandler
from core.session.persistence import link
from core.session.session import Session
from core.session.workspace import Workspace

from . import fit_queue
from .image_converter import QueuedConverter
from .visitor import get_visitor

PATH = "fitscope-board"
TOKEN_HEADER = "X-Fitscope-Token"  # and not part of the path, which a proxy would log
MAX_BODY_BYTES = 2 * link.MAX_FILE_BYTES  # a lesson file escaped as JSON, and a snapshot

_handlers: WeakValueDictionary[str, RequestHandler] = WeakValueDictionary()


def get_endpoint() -> tuple[str, RequestHandler]:
    """Return this visitor's secret token and handler. They expire with Streamlit's session."""
    if "endpoint" not in st.session_state:
        converter = st.session_state.image_converter = QueuedConverter(get_visitor())
        handler = RequestHandler(Session(Workspace(image_converter=converter)))
        token, _ = st.session_state.endpoint = secrets.token_urlsafe(), handler
        _handlers[token] = handler
    st.session_state.image_converter.visitor = get_visitor()  # a disconnect releases the previous one
    return st.session_state.endpoint


def handle_queued_request(handler: RequestHandler, body: bytes) -> bytes:
    with fit_queue.acquire_slot():
        return handler.handle_json(body)


async def handle_post(request: Request) -> Response:
    """Handle a request. After any status but 200, the front end resends it through the websocket."""
    if (handler := _handlers.get(request.headers.get(TOKEN_HEADER, ""))) is None:
        return Response(status_code=410)
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                return Response(status_code=413)
    except ClientDisconnect:
        return Response(status_code=400)
    content = await run_in_threadpool(handle_queued_request, handler, bytes(body))
    return Response(content, media_type="application/json", headers={"Cache-Control": "no-store"})
