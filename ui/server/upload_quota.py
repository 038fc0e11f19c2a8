"""The limit on all visitors' uploaded images together."""

import threading
from weakref import WeakKeyDictionary

from core.errors import InputError
from core.utils import limits

_byte_counts: WeakKeyDictionary[object, int] = WeakKeyDictionary()
_lock = threading.Lock()


def reserve_bytes(owner: object, byte_count: int) -> None:
    """Count `byte_count` until `owner` is garbage-collected. Raise InputError if that exceeds the limit."""
    megabytes = limits.read_limit("FITSCOPE_ALL_UPLOADS_MB", 4 * limits.get_max_upload_megabytes())
    with _lock:
        if sum(_byte_counts.values()) + byte_count > megabytes * 1e6:
            raise InputError("colour.server_full")
        _byte_counts[owner] = byte_count


def transfer_bytes(owner: object, new_owner: object) -> None:
    with _lock:
        _byte_counts[new_owner] = _byte_counts.pop(owner)
