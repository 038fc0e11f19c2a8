"""The messages that the board sends to Python. They come from a browser, so every field is validated."""

from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct, field

from ..errors import InputError
from .points import MAX_CLASSES
from .view import View

MAX_HANDLES = 32
Coordinate = Annotated[float, Meta(ge=-1e100, le=1e100)]  # the range also rejects NaN
XY = tuple[Coordinate, Coordinate]
Box = tuple[Coordinate, Coordinate, Coordinate, Coordinate]
Positions = Annotated[list[XY], Meta(min_length=1, max_length=MAX_HANDLES)]
Token = Annotated[str, Meta(max_length=200)]
SettingValue = bool | int | float | Token | list[Token]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Label = Annotated[int, Meta(ge=0, lt=MAX_CLASSES)]
Answer = Annotated[int, Meta(ge=-1, le=100)]  # 0 is correct, and −1 skips the question


class _Action(Struct, kw_only=True, tag_field="do", tag=str.lower):
    """One user action, resent until it is acknowledged. Browsers store it, so tags and keys are fixed."""

    sequence: Count = field(default=0, name="n")  # increases within a tab, so that no action is applied twice
    lesson: Token = ""
    gesture: Token = ""  # shared by the actions of one pointer gesture, which make one Undo entry


class GuidePosition(Struct, frozen=True):
    step: Annotated[int, Meta(ge=0, le=1000)] = 0  # an index
    answer: Answer | None = None


class Add(_Action):
    at: XY
    label: Label


class Remove(_Action):
    index: Count  # among the shown points; if other edits came first, the point is found by `at`
    at: XY


class Move(Remove):
    to: XY
    label: Label | None = None  # None keeps the label


class Clear(_Action):
    pass


class SetStart(_Action, tag="start"):
    positions: Positions | None = field(name="grips")


class PickStart(_Action, tag="pick"):
    at: XY  # on the side chart


class Undo(_Action):
    pass


class Redo(_Action):
    pass


class SetStep(_Action, tag="step"):
    run: Token  # the action is ignored unless this is the current run's id
    step: Count | None  # None is the last step


class SetViewport(_Action, tag="look"):
    data: Token  # the action is ignored unless this is the current data's id
    view: Box | None

    def __post_init__(self) -> None:
        validate_box(self.view)


class SelectTool(_Action, tag="choose"):
    tool: Token
    label: Label


class SetSetting(_Action, tag="set"):
    name: Token
    value: SettingValue


class Pin(_Action):
    pinned: bool


class OpenExperiment(_Action, tag="experiment"):
    name: Token | None  # None closes the experiment's card


class Guess(_Action):
    name: Token  # the experiment's name, since the clicked card may be out of date
    guess: Answer


class SetGuidePosition(_Action, tag="guide"):
    position: GuidePosition


class OpenPanel(_Action, tag="panel"):
    name: Token | None


class Present(_Action):
    parts: Annotated[tuple[Token, ...], Meta(max_length=50)] | None


class SetText(_Action, tag="write"):
    text: str


class UploadChunk(_Action, tag="upload"):
    """The bytes from `offset` of an image: of its file or, if the browser has decoded that, its pixels."""

    name: Annotated[str, Meta(max_length=1000)]
    file_size: Count
    length: Count | None  # of all chunks; None if the browser could not read the file
    size: tuple[Count, Count] | None = None  # the width and height of RGBA pixels
    offset: Count = 0
    content: bytes = b""


class DismissNotice(_Action, tag="dismiss"):
    pass


class Open(_Action):
    link: str = ""
    file: str | None = None  # a lesson file's text, instead of `link`
    step: Count | None = None  # a version 1 link has this in a separate query parameter


class Navigate(_Action, tag="visit"):
    page: Token  # the lesson of a comparison's tile, or an experiment's `next_lesson`


Edit = Add | Move | Remove | Clear
BoardAction = SetStart | PickStart | Undo | Redo | SetStep | SetViewport | SelectTool
PageAction = SetSetting | Pin | OpenExperiment | Guess | OpenPanel | Present | SetText | DismissNotice
Action = Edit | BoardAction | PageAction | UploadChunk | SetGuidePosition | Open | Navigate
Actions = Annotated[list[Action], Meta(max_length=5000)]


class Request(Struct):
    """The fields that every board sends. frontend/handler.py parses the additional fields of a page."""

    id: Token = ""
    # The ids of what the board has cached, and its view state.
    scene: Token = ""
    renderer: Token = ""
    points: Token = ""
    view: Box | None = None
    default_bounds: Box | None = None
    index: Count = 0
    probe: XY | None = None
    # What the board requests.
    actions: Actions = []
    frames: Annotated[list[Count], Meta(max_length=300)] = []
    quiz_clicks: Positions | None = None

    def __post_init__(self) -> None:
        validate_box(self.view)


def validate_box(box: Box | None) -> None:
    """Raise ValueError if `box` has no area at floating-point precision."""
    if box is not None:
        view = View(*box)
        if not np.all(view.size > 1e-14 * np.abs(view.corners).max(axis=0) + 1e-200):
            raise ValueError(f"box={box} has no area")


def parse_message(message: object, message_type: Any) -> Any:
    """Convert decoded JSON to `message_type`. Raise InputError if it does not validate."""
    try:
        return msgspec.convert(message, message_type)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError("board.unreadable") from error


def _encode_numpy(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise NotImplementedError(f"cannot encode a value of type {type(value).__name__}")


to_json = msgspec.json.Encoder(enc_hook=_encode_numpy).encode  # NaN becomes null
