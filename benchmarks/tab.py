"""A headless client: Streamlit's websocket protocol and upload route, and the lessons' POST requests."""

import asyncio
import random
import secrets
from typing import Any

import msgspec
import requests
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import UploadedFileInfo
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

from ui.lesson_page import KEY as LESSON_KEY

TIMEOUT_SECONDS = 240  # a cold server compiles before it reduces its first image
FINISHED_STATUSES = (ForwardMsg.FINISHED_SUCCESSFULLY, ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY)

# A browser repeats the value of every widget in each rerun request, starting with these.
INITIAL_VALUES = {
    "checkbox": lambda box: {"bool_value": box.default},
    "text_area": lambda box: {"string_value": box.default},
    "number_input": lambda box: {"double_value": box.default},
    "selectbox": lambda box: {"string_value": box.options[box.default]} if box.HasField("default") else {},
    "button_group": lambda row: {
        "string_array_value": {"data": [row.options[i].content for i in row.default]}
    },
    "slider": lambda slider: (
        {"string_array_value": {"data": [slider.options[int(i)] for i in slider.default]}}
        if slider.options
        else {"double_array_value": {"data": slider.default}}
    ),
}


class PageError(Exception):
    """The page showed an exception, or the server answered a request with an error."""


class Tab:
    def __init__(self, url: str, page: str) -> None:
        self.url, self.page = url, page
        self.session = self.page_hash = self.component_id = self.uploader_id = ""
        self.widgets: dict[str, WidgetState] = {}
        self.message_cache: dict[str, ForwardMsg] = {}
        self.component_data: dict[str, Any] = {}  # the lesson component's
        self.http = requests.Session()
        self.markdown = ""  # of the last run
        self.auto_rerun: tuple[float, str] | None = None  # its interval and fragment id

    async def __aenter__(self) -> Tab:
        address = f"ws{self.url.removeprefix('http')}/_stcore/stream"
        self.socket = await connect(
            address, max_size=None, proxy=None, open_timeout=TIMEOUT_SECONDS, ping_interval=None
        )
        await self.rerun_script()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.http.close()
        await self.socket.close()

    async def post_request(self, request: dict[str, Any]) -> dict[str, Any]:
        """Send a request of the front end, as ui/static/transport.js does, and return the reply."""
        endpoint = self.component_data["endpoint"]
        response = await asyncio.to_thread(
            self.http.post,
            f"{self.url}/{endpoint['path']}",
            msgspec.json.encode(request),
            headers={endpoint["header"]: endpoint["token"]},
            timeout=TIMEOUT_SECONDS,
        )
        response.raise_for_status()
        return msgspec.json.decode(response.content)

    async def send_fallback_request(self, request: dict[str, Any]) -> dict[str, Any]:
        """Like `post_request`, but through the websocket, as when a proxy blocks POST."""
        await self.trigger_event("request", request | {"message_id": secrets.token_hex(4)})
        return self.component_data["fallback"]["reply"]

    async def trigger_event(self, event: str, value: object) -> None:
        """Act as the lesson component's `setTriggerValue`."""
        trigger_id = _make_trigger_id(self.component_id, "events")
        payload = msgspec.json.encode([{"event": event, "value": value}]).decode()
        self.widgets[trigger_id] = WidgetState(id=trigger_id, json_trigger_value=payload)
        await self.rerun_script()

    async def rerun_script(self, fragment_id: str = "", is_automatic: bool = False) -> None:
        """Request a run of the page, or of one fragment, and handle its messages."""
        state: Any = {
            "page_name": self.page,
            "page_script_hash": self.page_hash,
            "fragment_id": fragment_id,
            "is_auto_rerun": is_automatic,
            "widget_states": {"widgets": self.widgets.values()},
            "cached_message_hashes": self.message_cache,
            "context_info": {"locale": "en-GB", "url": f"{self.url}/{self.page}"},
        }
        await self.socket.send(BackMsg(rerun_script=state).SerializeToString())
        while (await self._receive("script_finished")).script_finished not in FINISHED_STATUSES:
            pass
        self.message_cache = dict(list(self.message_cache.items())[-3:])  # a browser also evicts old ones

    async def poll_until_idle(self) -> None:
        """Poll for as long as the page shows progress."""
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while self.auto_rerun:
                interval, fragment_id = self.auto_rerun
                await asyncio.sleep(interval)
                await self.rerun_script(fragment_id, is_automatic=True)

    async def upload_file(self, name: str, data: bytes) -> UploadedFileInfo:
        """PUT a file to the upload route. The page sees it after `select_file`."""
        request: Any = {"request_id": name, "file_names": [name], "session_id": self.session}
        await self.socket.send(BackMsg(file_urls_request=request).SerializeToString())
        urls = (await self._receive("file_urls_response")).file_urls_response.file_urls[0]

        def send_file() -> None:
            with requests.Session() as http:
                cookies = http.get(f"{self.url}/_stcore/health", timeout=TIMEOUT_SECONDS).cookies
                http.put(
                    self.url + urls.upload_url,
                    files={"file": (name, data)},
                    headers={"X-Xsrftoken": str(cookies["_streamlit_xsrf"])},
                    timeout=TIMEOUT_SECONDS,
                ).raise_for_status()

        await asyncio.to_thread(send_file)
        return UploadedFileInfo(name=name, size=len(data), file_id=urls.file_id, file_urls=urls)

    async def select_file(self, file: UploadedFileInfo) -> None:
        value: Any = {"uploaded_file_info": [file]}
        self.widgets[self.uploader_id] = WidgetState(id=self.uploader_id, file_uploader_state_value=value)
        await self.rerun_script()
        await self.poll_until_idle()

    async def _receive(self, expected_type: str) -> ForwardMsg:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while True:
                message = ForwardMsg.FromString(await self.socket.recv(decode=False))
                if message.ref_hash:
                    message = self.message_cache[message.ref_hash]
                elif message.metadata.cacheable:
                    self.message_cache[message.hash] = message
                self._handle_message(message)
                if message.WhichOneof("type") == expected_type:
                    return message

    def _handle_message(self, message: ForwardMsg) -> None:
        match message.WhichOneof("type"):
            case "new_session":
                self.session = message.new_session.initialize.session_id
            case "navigation":  # the start of every run of the whole page
                self.page_hash, self.markdown, self.auto_rerun = message.navigation.page_script_hash, "", None
                self.widgets, self.uploader_id = {}, ""
            case "auto_rerun":
                self.auto_rerun = message.auto_rerun.interval, message.auto_rerun.fragment_id
            case "delta" if kind := message.delta.new_element.WhichOneof("type"):
                self._handle_element(kind, getattr(message.delta.new_element, kind))

    def _handle_element(self, kind: str, element: Any) -> None:
        if kind == "exception":
            raise PageError(f"/{self.page}: {element.message}")
        if kind == "bidi_component" and element.id.endswith(f"-{LESSON_KEY}"):
            self.component_id, self.component_data = element.id, msgspec.json.decode(element.bytes)
        elif kind in ("markdown", "alert"):
            self.markdown += element.body
        elif kind == "file_uploader":
            self.uploader_id = self.uploader_id or element.id
        elif kind in INITIAL_VALUES:
            self.widgets.setdefault(element.id, WidgetState(id=element.id, **INITIAL_VALUES[kind](element)))


class Student:
    """Edits a lesson with the requests of core/frontend/static/client-session.js and its board."""

    def __init__(self, tab: Tab, seed: int = 0) -> None:
        self.tab, self.random, self.session_id = tab, random.Random(seed), secrets.token_hex(4)
        self.transport = tab.post_request
        self.request_count = self.last_sequence = 0
        self.pending_actions: list[dict[str, Any]] = []
        self.view: dict[str, Any] = {}  # the replies so far, merged: each has only what changed
        self.expected_points: list[tuple[float, float, int]] = []
        self.last_edit_was_removal = False

    @property
    def server_points(self) -> list[tuple[float, float, int]]:
        points = self.view["points"]
        return list(zip(points["x"], points["y"], points["label"], strict=True))

    @property
    def is_synchronized(self) -> bool:
        """Whether every action is acknowledged, and the fit is to exactly `expected_points`."""
        return (
            not self.pending_actions
            and self.server_points == self.expected_points
            and self.view["scene"]["point_count"] == len(self.expected_points)
        )

    async def open_lesson(self) -> None:
        """Start the session, and fetch the frames that a first visit plays."""
        await self.send_request(restore={"snapshot": None, "applied": 0})
        await self.finish_fit()
        await self.send_request(frames=self.view["scene"]["playback_indices"])
        self.expected_points = self.server_points

    async def finish_fit(self) -> None:
        """Request the remaining slices of an incremental fit."""
        while self.view["scene"]["progress"] is not None:
            await self.send_request()

    def record_action(self, kind: str, **fields: object) -> None:
        self.last_sequence += 1
        common = {"n": self.last_sequence, "lesson": self.tab.page, "gesture": secrets.token_hex(4)}
        self.pending_actions.append({"do": kind, **common, **fields})

    def add_point(self) -> None:
        """Add a point near another of its class."""
        *neighbour, label = self.random.choice(self.expected_points)
        spans = [max(column) - min(column) for column in zip(*self.expected_points, strict=True)]
        x, y = (self.random.gauss(value, 0.05 * span) for value, span in zip(neighbour, spans, strict=False))
        self.expected_points.append((x, y, label))
        self.record_action("add", at=(x, y), label=label)

    def edit_points(self, is_growing: bool) -> None:
        """Add a point if `is_growing`. Otherwise, alternate between removing and adding one."""
        self.last_edit_was_removal = not (is_growing or self.last_edit_was_removal)
        if self.last_edit_was_removal:
            self.record_action("remove", index=0, at=self.expected_points.pop(0)[:2])
        else:
            self.add_point()

    async def send_request(self, **fields: object) -> None:
        """Send the pending actions, the ids of the data that the client holds, and `fields`."""
        self.request_count += 1
        request: dict[str, object] = {
            "id": f"{self.session_id}.{self.request_count}",
            "page": self.tab.page,
            "language": "en",
            "session": self.session_id,
            "revision": 0,
            "previewed_run": "",
            "probe": None,
            "actions": self.pending_actions,
        }
        if scene := self.view.get("scene"):
            bounds = scene["axes"]["default_bounds"]
            request |= {"scene": scene["id"], "renderer": scene["renderer"], "index": self.view["index"]}
            request |= {"view": bounds, "default_bounds": bounds, "points": self.view["points"]["id"]}
            request |= {"frames": [], "revision": self.view["snapshot"]["revision"]}
        reply = await self.transport(request | fields)
        if reply.get("ack") != request["id"] or reply["rejected"]:
            raise PageError(f"/{self.tab.page}: request {request['id']} got {str(reply)[:200]}")
        self.view |= reply
        self.pending_actions = [action for action in self.pending_actions if action["n"] > reply["applied"]]
