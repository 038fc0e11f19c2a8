"""The widgets of the image pages and the table import, changed in a random order over the websocket."""

import asyncio
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.tab import Tab
from tests.support.browser import Server

CHANGE_COUNT = 40
TEXTS = [
    "",
    " ",
    "#f00, #00ff0080",
    "x,y\n1,2\n3,5\n4,4",
    "a;b;c\n1,5;2;yes\n3;4;no",
    "<b>{0}</b> $1 *free* " * 20,
]
FILES = [
    b"",
    b"x,y,t\n1,2,a\n2,1,b\n3,5,a\n4,0,b\n",
    b"P5 2 2 255\n\0\x40\x80\xff",
    b'{"version": 1}',
    b"\xff\xd8\xff",
]


def pick_number(widget, rng):
    step_count = round((widget.max - widget.min) / widget.step)
    return min(widget.min + widget.step * rng.choice([0, step_count, rng.randint(0, step_count)]), widget.max)


def pick_options(options, rng, max_count):
    return {"string_array_value": {"data": rng.sample(list(options), min(len(options), max_count))}}


# What a browser may send for each kind of widget.
VALUE_GENERATORS = {
    "button": lambda *_: {"trigger_value": True},
    "menu_button": lambda menu, rng: {"string_trigger_value": {"data": rng.choice(menu.options)}},
    "expandable": lambda *_: {"bool_value": True},
    "checkbox": lambda _, rng: {"bool_value": rng.random() < 0.5},
    "selectbox": lambda box, rng: {"string_value": rng.choice(box.options or [""])},
    "radio": lambda box, rng: {"string_value": rng.choice(box.options)},
    "multiselect": lambda box, rng: pick_options(box.options, rng, rng.randrange(4)),
    "button_group": lambda row, rng: pick_options([option.content for option in row.options], rng, 1),
    "number_input": lambda box, rng: {"double_value": pick_number(box, rng)},
    "slider": lambda slider, rng: (
        pick_options(slider.options, rng, 1)
        if slider.options
        else {"double_array_value": {"data": [pick_number(slider, rng)]}}
    ),
    "text_area": lambda _, rng: {"string_value": rng.choice(TEXTS)},
    "color_picker": lambda _, rng: {"string_value": f"#{rng.randrange(2**24):06x}"},
}


class RandomTab(Tab):
    """A `Tab` that changes random widgets. It raises PageError when the page shows an exception."""

    def _handle_message(self, message):
        if message.WhichOneof("type") == "navigation":
            self.enabled_widgets = {}
        elif message.delta.add_block.expandable.id:
            self._register_widget("expandable", message.delta.add_block.expandable)
        elif kind := message.delta.new_element.WhichOneof("type"):
            self._register_widget(kind, getattr(message.delta.new_element, kind))
        super()._handle_message(message)

    def _register_widget(self, kind, widget):
        if kind == "button" and widget.label in ("Done", "完了"):
            return  # it would close the dialog permanently
        if kind in (*VALUE_GENERATORS, "file_uploader", "download_button") and not getattr(
            widget, "disabled", False
        ):
            self.enabled_widgets[widget.id] = kind, widget

    async def change_random_widget(self, rng):
        # The panel selector has extra weight, since most widgets are inside panels.
        candidates = [
            entry
            for widget_id, entry in self.enabled_widgets.items()
            for _ in range(4 if "-panel-" in widget_id else 1)
        ]
        kind, widget = rng.choice(candidates)
        if kind == "download_button":
            await self._request_download(widget)
        elif kind == "file_uploader":
            await self._send_value(
                widget,
                file_uploader_state_value={
                    "uploaded_file_info": [await self.upload_file("a", rng.choice(FILES))]
                },
            )
        else:
            await self._send_value(widget, **VALUE_GENERATORS[kind](widget, rng))
        return kind

    async def _send_value(self, widget, **value):
        self.widgets[widget.id] = WidgetState(id=widget.id, **value)
        await self.rerun_script()
        await self.poll_until_idle()

    async def _request_download(self, button):
        if button.deferred_file_id:
            request = {"session_id": self.session, "deferred_file": {"file_id": button.deferred_file_id}}
            await self.socket.send(BackMsg(backend_operation_request=request).SerializeToString())
            response = await self._receive("backend_operation_response")
            assert response.backend_operation_response.deferred_file.url, button.label


@pytest.fixture(scope="module")
def server():
    with Server("--client.showErrorDetails=full") as server:
        yield server


@pytest.mark.parametrize("page", ["reduce", "perceptron", "sales"])
def test_random_widget_changes_raise_no_exception(server, page, fuzz_seed):
    async def change_widgets():
        rng = random.Random(f"{page} {fuzz_seed}")
        async with RandomTab(server.url, page) as tab:
            if tab.component_id:
                await tab.trigger_event("import", True)
            await tab.poll_until_idle()
            return {await tab.change_random_widget(rng) for _ in range(CHANGE_COUNT)}

    # Playwright keeps an event loop of its own running on this thread.
    with ThreadPoolExecutor(1) as executor:
        kinds = executor.submit(asyncio.run, change_widgets()).result()
    assert len(kinds) >= 2
