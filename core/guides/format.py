"""The guide format of docs/guides.md: Markdown, in which each section has a TOML block of data."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict, replace

from ..board.protocol import XY, Coordinate, Count, Label, Positions, SettingValue
from ..errors import InputError
from .goals import Condition, parse_condition

FENCE_OR_HEADING = re.compile(r"^```(?P<info>.*)\n(?P<code>(?s:.*?))^``` *$|^##? +(?P<heading>.+)$", re.M)


class LabelledPoint(Struct, array_like=True, frozen=True, forbid_unknown_fields=True):
    x: Coordinate
    y: Coordinate
    label: Label = 0


class Setup(Struct, frozen=True, forbid_unknown_fields=True):
    """Changes to a lesson's default state."""

    settings: dict[str, SettingValue] = {}
    points: list[LabelledPoint] | UnsetType = UNSET  # instead of the example's
    added_points: list[LabelledPoint] | UnsetType = UNSET  # the pinned run does not have these
    start: Positions | UnsetType = UNSET
    pinned: dict[str, SettingValue] | UnsetType = UNSET  # the pinned run's own settings
    step: Count | Literal["last", "play"] | UnsetType = UNSET
    tool: str | UnsetType = UNSET
    probe: XY | UnsetType = UNSET
    panel: str | UnsetType = UNSET
    text: str | UnsetType = UNSET

    def merge_with(self, changes: Setup) -> Setup:
        fields = {name: value for name, value in asdict(changes).items() if value is not UNSET}
        return replace(self, **fields | {"settings": self.settings | changes.settings})


class StepData(Struct, frozen=True, forbid_unknown_fields=True):
    board: Setup = Setup()
    controls: list[str] = []  # settings and charts to show even in the compact layout
    charts: list[Literal["side", "criterion"]] = []
    question: str = ""
    right: str = ""
    wrong: Annotated[list[str], Meta(max_length=9)] = []
    goal: list[str] = []
    outcome: Setup = Setup()  # changes to `board`: after a guess, or a way to reach `goal`

    def __post_init__(self) -> None:
        if bool(self.right) != bool(self.wrong) or bool(self.question) != bool(self.right) + bool(self.goal):
            raise ValueError("`question` needs either `right` and `wrong`, or `goal`")
        _ = self.conditions

    @property
    def conditions(self) -> list[Condition]:
        return [parse_condition(text) for text in self.goal]


class GuideData(Struct, frozen=True, forbid_unknown_fields=True):
    lesson: str
    symbols: dict[str, str] = {}  # definitions that hold in this lesson
    terms: dict[str, str] = {}  # definitions that hold in every lesson; "|" separates a key's synonyms


@dataclass(frozen=True, eq=False)
class Section[Data]:
    title: str
    text: str  # the Markdown before the data
    data: Data
    explanation: str  # the Markdown after it, which is shown once the question is answered


type GuideStep = Section[StepData]


class Guide(NamedTuple):
    header: Section[GuideData]
    steps: list[GuideStep]


def parse_guide(source: str) -> Guide:
    """Parse a guide. Raise InputError, with the line number, if it is malformed."""
    matches = list(FENCE_OR_HEADING.finditer(source))
    headings = [match for match in matches if match["heading"]]
    if len(headings) < 2:
        raise InputError("guide.no_steps")

    def parse_section[Data](heading: re.Match[str], end: int, data_type: type[Data]) -> Section[Data]:
        blocks = (m for m in matches if heading.end() < m.start() < end and m["info"].strip() == "toml")
        block = next(blocks, None)
        text_end, data_end = block.span() if block else (end, end)
        try:
            data = msgspec.convert(tomllib.loads(block["code"] if block else ""), data_type)
        except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
            line = source.count("\n", 0, (block or heading).start()) + 1 + getattr(error, "lineno", 0)
            raise InputError("guide.invalid", line=line, reason=getattr(error, "msg", error)) from error
        text, explanation = source[heading.end() : text_end], source[data_end:end]
        return Section(heading["heading"].strip(), text.strip(), data, explanation.strip())

    header, *steps = _pair_with_ends(headings, len(source))
    return Guide(parse_section(*header, GuideData), [parse_section(*step, StepData) for step in steps])


def _pair_with_ends(headings: list[re.Match[str]], length: int) -> Iterator[tuple[re.Match[str], int]]:
    """Pair each heading with the offset at which its section ends."""
    return zip(headings, [*(heading.start() for heading in headings[1:]), length], strict=True)
