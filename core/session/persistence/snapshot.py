"""The snapshot of a workspace that a browser tab stores, to restore it after a reload or a restart."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from msgspec import Meta, Struct

from ...board.protocol import Token
from ...errors import InputError
from ..history import MAX_ENTRIES, Entry, History
from ..state import LessonState
from ..workspace import Workspace
from .chunks import LOST_POINTS_CODES, Chunk, ChunkReader, encode_state

MAX_CHARACTERS = 2_000_000  # a tab's quota is about 5 million; the oldest entries beyond this are omitted

StateIds = Annotated[list[Token], Meta(min_length=1, max_length=20)]  # one chunk id for each lesson
StoredEntries = Annotated[list[StateIds], Meta(max_length=2 * MAX_ENTRIES)]


class StoredHistory(Struct):
    states: StateIds  # the active lesson's first
    past: StoredEntries
    future: StoredEntries


class Manifest(Struct):
    histories: Annotated[list[StoredHistory], Meta(max_length=20)]
    last_table: Token | None


class Snapshot(Struct, rename={"manifest": "contents", "packed_chunks": "pieces"}):
    manifest: Manifest
    packed_chunks: dict[Token, str]  # by chunk id


@dataclass
class SnapshotWriter:
    """Builds incremental snapshot updates for one tab."""

    revision: int = 0
    first_revisions: dict[str, int] = field(default_factory=dict)  # when each chunk was first sent
    chunks: dict[str, Chunk] = field(default_factory=dict)  # retained, so that text references stay stable

    def create_update(self, workspace: Workspace, active_group: str, stored_revision: int) -> dict[str, Any]:
        """Return the update for a tab at `stored_revision`. `active_group` has priority for the quota."""
        chunks: dict[str, Chunk] = {}
        remaining_characters = MAX_CHARACTERS

        def add_state(state: LessonState) -> str:
            nonlocal remaining_characters
            root = encode_state(state)
            for chunk in (root, *root.dependencies):
                remaining_characters -= len(chunk.packed) * (chunk.id not in chunks)
                chunks[chunk.id] = chunk
            return root.id

        def add_entries(stack: list[Entry]) -> list[list[str]]:
            newest_first = (entry for entry in reversed(stack) if remaining_characters > 0)
            return [list(map(add_state, entry.values())) for entry in newest_first][::-1]

        groups = sorted(workspace.histories, key=lambda group: group != active_group)
        histories = [workspace.histories[group] for group in groups]
        stored = [
            StoredHistory(list(map(add_state, history.states.values())), [], []) for history in histories
        ]
        manifest = Manifest(stored, add_state(workspace.last_table) if workspace.last_table else None)
        for target, history in zip(stored, histories, strict=True):
            target.past, target.future = add_entries(history.past), add_entries(history.future)

        self.revision += bool(chunks.keys() - self.first_revisions.keys())
        self.first_revisions = {
            chunk_id: self.first_revisions.get(chunk_id, self.revision) for chunk_id in chunks
        }
        self.chunks = chunks
        # None denotes a chunk that the tab already has.
        packed_chunks = {
            chunk_id: chunks[chunk_id].packed if revision > stored_revision else None
            for chunk_id, revision in self.first_revisions.items()
        }
        return {"revision": self.revision, "contents": manifest, "pieces": packed_chunks}


def restore_workspace(snapshot: Snapshot) -> Workspace:
    """Rebuild the workspace of `snapshot`. Raise InputError if it is malformed."""
    reader, workspace = ChunkReader(snapshot.packed_chunks), Workspace()

    def read_entries(stack: list[list[str]]) -> list[Entry]:
        """Decode `stack`, omitting each entry whose points cannot be restored."""
        return [
            {state.lesson: state for state, _ in results}
            for results in (list(map(reader.read_state, chunk_ids)) for chunk_ids in stack)
            if not any(notice and notice.code in LOST_POINTS_CODES for _, notice in results)
        ]

    for stored in snapshot.manifest.histories:
        (active_state, notice), *others = map(reader.read_state, stored.states)
        inactive_states = {state.lesson: state for state, _ in others if state.lesson != active_state.lesson}
        history = History(
            active_state, read_entries(stored.past), read_entries(stored.future), inactive_states
        )
        group, states = active_state.lesson_class.dataset_group, history.states
        if any(state.lesson_class.dataset_group is not group for state in inactive_states.values()) or any(
            entry.keys() - states.keys() for entry in history.past + history.future
        ):
            raise InputError("share.mismatch")
        workspace.histories[group.name] = history
        if notice:
            workspace.get_controller(active_state.lesson).set_notice(notice)
    if table_id := snapshot.manifest.last_table:
        state, _ = reader.read_state(table_id)
        workspace.last_table = state if state.table else None
    return workspace
