"""The one API behind the front end: every host passes its requests to a `RequestHandler`."""

import logging
import threading
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
from msgspec import Struct

from .. import text
from ..board import protocol, scene
from ..board.protocol import Count, Token, to_json
from ..board.synchronizer import ViewSynchronizer
from ..board.view import View
from ..errors import InputError
from ..lessons import registry
from ..session import guided_steps, image_upload
from ..session.persistence import serialization, snapshot
from ..session.session import RestoreData, Session, describe_board
from ..session.workspace import LessonController
from ..utils.cache import SingleEntryCache
from . import contents, guide, home, panels, view_model


class PageRequest(Struct):
    """The fields that a page adds to its board's `protocol.Request`."""

    page: Token
    language: Token
    session: Token
    restore: RestoreData | None = None
    revision: Count = 0  # of the snapshot that the tab has
    panel: tuple[Token, Token] = ("", "")  # the version of the panel that the page has
    idle: bool = False  # the user has paused, so a stale panel may be updated
    previewed_run: Token = ""  # on screen with all its steps, so its fit must not be sent in slices
    is_guide_open: bool = False
    download: Token = ""  # the name of a file in the open panel

    def __post_init__(self) -> None:
        lesson = contents.get_lesson_name(self.page)
        if self.language not in text.LANGUAGES or not registry.is_registered(lesson):
            raise ValueError(f"unknown page={self.page!r} or language={self.language!r}")


@dataclass
class RequestHandler:
    """Serves one browser tab, or one view of a notebook's board."""

    session: Session = field(default_factory=Session)
    pages: Collection[str] = contents.PAGES  # those that the home page lists
    persistent: bool = True  # the tab keeps a snapshot, and the address bar a link
    lock: threading.RLock = field(default_factory=threading.RLock)  # hold it to use `session`
    synchronizer: ViewSynchronizer = field(default_factory=ViewSynchronizer)
    snapshot_writer: snapshot.SnapshotWriter = field(default_factory=snapshot.SnapshotWriter)
    links: SingleEntryCache = field(default_factory=SingleEntryCache)

    def handle_json(self, body: bytes | str) -> bytes:
        """Return the reply as JSON. After an unexpected error, that is one sentence for the user."""
        try:
            message = msgspec.json.decode(body)
        except msgspec.DecodeError, UnicodeError, RecursionError:
            message = None
        try:
            return to_json(self.handle_request(message))
        except Exception:
            logging.getLogger(__name__).exception("handle_request failed")
            error = text.translate("lesson.unexpected_error", message["language"])
            return to_json({"error": error, "unexpected": True})

    def handle_request(self, message: Any) -> dict[str, Any]:
        """Apply the request's actions, and return a `PageReply` of static/page.d.ts."""
        try:
            request = protocol.parse_message(message, PageRequest)
        except InputError as error:
            return {"error": str(error), "rejected": True}
        lesson = contents.get_lesson_name(request.page)
        with self.lock:
            if request.session != self.session.id:
                if request.restore is None:
                    return {"expired": True}
                self.session.restore_workspace(request.session, request.restore, lesson)
                self.snapshot_writer = snapshot.SnapshotWriter()
            if not (message.get("scene") or request.download):  # a newly mounted board
                self.synchronizer = ViewSynchronizer()
            actions = self.synchronizer.parse_request(message).actions
            for action in actions:
                action.lesson = contents.get_lesson_name(action.lesson)
            destination = self.session.apply_actions(actions, request.language)
            image_upload.finish_upload(self.session.workspace)
            controller = self.session.workspace.get_controller(lesson)
            if request.download:
                return panels.create_file(controller, request.download, request.language)
            return self._build_reply(controller, request) | {"destination": destination}

    def describe_lesson_page(self, controller: LessonController, language: str) -> dict[str, Any]:
        return view_model.describe_lesson_page(controller, language)

    def _build_reply(self, controller: LessonController, request: PageRequest) -> dict[str, Any]:
        language, is_home = request.language, request.page == "home"
        if is_home:
            controller.close_unanswered_experiment()
        if request.previewed_run == controller.state.id:
            controller.get_renderer(language, finish=True)
        reply = describe_board(controller, self.synchronizer, language)
        if request.is_guide_open:
            guided_steps.check_goal(controller, language, self.synchronizer.request.probe)
        reply |= {"session": self.session.id, "applied": self.session.applied_sequence}
        if not self.synchronizer.request.renderer:
            reply["text"] = view_model.collect_page_text(language)
            reply["glossary"] = guide.describe_glossary(controller.lesson_name, language)
        if self.persistent:
            state, workspace = controller.state, self.session.workspace
            reply["links"] = self.links.get(
                (state, request.is_guide_open),
                lambda: serialization.create_links(
                    state if request.is_guide_open else replace(state, guide=None)
                ),
            )
            reply["snapshot"] = self.snapshot_writer.create_update(
                workspace, controller.group_name, request.revision
            )
        if is_home:
            return reply | {"page": home.describe_home_page(tuple(self.pages), language)}
        reply["page"] = page = self.describe_lesson_page(controller, language)
        if page["open_panel"]:
            reply["panel"] = panels.get_update(controller, language, request.panel, request.idle)
        return reply


def create_preview(page: str, language: str) -> dict[str, Any]:
    """Return an untouched page's reply with every frame that Play shows, for use before Python has loaded."""
    handler = RequestHandler(Session(id="preview"), contents.LESSON_PAGES)
    controller = handler.session.workspace.get_controller(contents.get_lesson_name(page))
    request = {"page": page, "language": language, "session": "preview", "previewed_run": controller.state.id}
    reply = msgspec.json.decode(to_json(handler.handle_request(request)))
    indices = sorted({*reply["scene"]["playback_indices"], reply["index"]})
    render_bounds = View(*reply["scene"]["render_bounds"])
    reply["frames"] = scene.build_frames(controller.get_renderer(language), render_bounds, indices)
    return {name: value for name, value in reply.items() if name not in ("session", "applied", "snapshot")}
