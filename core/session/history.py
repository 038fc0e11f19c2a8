"""Undo and Redo for the lessons of one dataset group.

The data (`LessonState.data_key`) is shared: a change to it applies to every lesson, and any of them can undo
it. All other state belongs to one lesson, and Undo in another lesson skips it. Until the data changes, each
lesson shows its own default example.
"""

from dataclasses import dataclass, field, replace

from ..utils import limits
from .state import LessonState

MAX_ENTRIES = 200
MAX_RETAINED_BYTES = 64_000_000  # of the tables, texts and images that only Undo entries reference

# The states that one Undo or Redo restores, by lesson name. The first is that of the lesson that made the
# change. Another is included only if calling `with_data_of` on the first state would not reproduce it.
Entry = dict[str, LessonState]


@dataclass
class History:
    active_state: LessonState
    past: list[Entry] = field(default_factory=list)
    future: list[Entry] = field(default_factory=list)  # the next Redo is last
    inactive_states: dict[str, LessonState] = field(
        default_factory=dict
    )  # of the other visited lessons, by name
    gesture: str = ""  # the id of the gesture that created `past[-1]`

    @property
    def states(self) -> dict[str, LessonState]:
        """The current state of each visited lesson, the active one first."""
        return {self.active_state.lesson: self.active_state, **self.inactive_states}

    def activate_lesson(self, lesson: str) -> None:
        if lesson == self.active_state.lesson:
            return
        previous, states = self.active_state, self.states
        if (state := states.pop(lesson, None)) is None:
            state = LessonState.get_default(lesson)
            if source := next((other for other in states.values() if not other.has_default_data), None):
                state = state.with_data_of(source)
        if state.point_set.base_id == previous.point_set.base_id and state.view != previous.view:
            state = replace(state, view=previous.view)
        self.active_state, self.inactive_states, self.gesture = state, states, ""

    def adopt_data(self, source: LessonState) -> None:
        """Replace the active lesson's default example with the data of `source`, without an Undo entry."""
        if self.active_state.data_key != source.data_key:
            self.active_state, self.future = self.active_state.with_data_of(source), []
            for entry in self.past:
                if state := entry.get(self.active_state.lesson):
                    entry[state.lesson] = state.with_data_of(source)

    def record_state(self, state: LessonState, gesture: str = "") -> None:
        """Make `state` current. Consecutive changes with the same non-empty `gesture` are one entry."""
        if state.content_key != self.active_state.content_key and gesture and gesture == self.gesture:
            self._restore_entry(self.past, len(self.past) - 1)
        if state.content_key != self.active_state.content_key:
            is_shared = state.data_key != self.active_state.data_key
            others = {
                name: other.with_data_of(state) for name, other in self.inactive_states.items() if is_shared
            }
            self.past.append(self._replace_states({state.lesson: state, **others}))
            self.future, self.gesture = [], gesture
            self._evict_oldest_entries()
        self.active_state = state

    @property
    def can_undo(self) -> bool:
        return self._find_entry(self.past) is not None

    @property
    def can_redo(self) -> bool:
        return self._find_entry(self.future) is not None

    def undo(self) -> None:
        if (index := self._find_entry(self.past)) is not None:
            self.future.append(self._restore_entry(self.past, index))

    def redo(self) -> None:
        if (index := self._find_entry(self.future)) is not None:
            self.past.append(self._restore_entry(self.future, index))

    def _changes_data(self, entry: Entry) -> bool:
        first = next(iter(entry.values()))
        return first.data_key != self.states[first.lesson].data_key

    def _find_entry(self, stack: list[Entry]) -> int | None:
        """Return the index of the topmost entry that changes the data or the active lesson."""
        for index, entry in reversed(list(enumerate(stack))):
            if (
                self._changes_data(entry)
                or entry.get(self.active_state.lesson, self.active_state).content_key
                != self.active_state.content_key
            ):
                return index
        return None

    def _restore_entry(self, stack: list[Entry], index: int) -> Entry:
        """Remove and apply `stack[index]`, rebase the entries above it, and return its inverse."""
        entry, restored = stack.pop(index), {}
        first, states = next(iter(entry.values())), self.states
        for lesson in dict.fromkeys([*entry, *states] if self._changes_data(entry) else entry):
            skipped = [later for later in stack[index:] if lesson in later]
            old_base = skipped[0][lesson] if skipped else states[lesson]
            new_base = entry.get(lesson) or old_base.with_data_of(first)
            for later in skipped:
                later[lesson] = later[lesson].rebase(old_base, new_base)
            restored[lesson] = states[lesson].rebase(old_base, new_base)
        self.gesture = ""
        return self._replace_states(restored)

    def _replace_states(self, changed: dict[str, LessonState]) -> Entry:
        """Make the `changed` states current, and return the entry that reverts them."""
        previous = self.states
        first, *others = (previous[lesson] for lesson in changed)
        self.inactive_states = previous | changed
        self.active_state = self.inactive_states.pop(self.active_state.lesson)
        irreproducible = (
            state
            for state in others
            if changed[state.lesson].with_data_of(first).content_key != state.content_key
        )
        return {state.lesson: state for state in (first, *irreproducible)}

    def _evict_oldest_entries(self) -> None:
        del self.past[:-MAX_ENTRIES]
        counted_sizes, total_bytes = _get_object_sizes(self.states), 0
        max_bytes: float = MAX_RETAINED_BYTES
        if image := self.active_state.image:
            max_bytes = min(max_bytes, limits.get_max_upload_megabytes() * 1e6 - image.byte_count)
        for index in reversed(range(len(self.past))):
            sizes = _get_object_sizes(self.past[index])
            total_bytes += sum(size for key, size in sizes.items() if key not in counted_sizes)
            counted_sizes |= sizes
            if total_bytes > max(max_bytes, 0) and index < len(self.past) - 1:
                del self.past[: index + 1]
                return


def _get_object_sizes(entry: Entry) -> dict[object, int]:
    """Return the size in bytes of each potentially large object that `entry` references."""
    sizes: dict[object, int] = {}
    for state in entry.values():
        for base in (config.point_set.base for config in (state, state.pin) if config):
            sizes[base] = base.xy.nbytes + base.label.nbytes + base.split_keys.nbytes
        if state.table:
            sizes[state.table.file] = len(state.table.file.content)
        if state.image:
            sizes[state.image] = state.image.byte_count
        sizes[state.text] = len(state.text or "")
    return sizes
