"""The images that a visitor can select: the samples, and a size-limited store of uploads."""

import secrets
from dataclasses import dataclass, field
from functools import cache, cached_property

from core.colour.formats.lossy_writer import is_lossy
from core.colour.load import Header, detect_format, read_header
from core.errors import InputError
from core.pixels import samples
from core.pixels.image import shorten_name
from core.pixels.samples import SAMPLES
from core.utils import limits
from ui.server import upload_quota

MAX_UPLOADS, MAX_ERRORS = 24, 100


@dataclass(frozen=True)
class SourceImage:
    """An undecoded image file. Instances are compared by `id` alone."""

    id: str
    name: str = field(compare=False)
    data: bytes = field(compare=False, repr=False)
    header: Header = field(compare=False)

    @property
    def format(self) -> str:
        return detect_format(self.data) or ""

    @cached_property
    def is_lossy(self) -> bool:
        return is_lossy(self.data, self.format)


@cache
def load_sample(name: str) -> SourceImage:
    png = samples.encode_sample(name)
    return SourceImage(name, f"{name}.png", png, read_header(png))


class UploadStore:
    def __init__(self) -> None:
        self.id = secrets.token_hex(8)  # a new id tells the browser that the server lost its uploads
        self.uploads: dict[str, SourceImage] = {}
        self.errors: dict[str, tuple[str, InputError]] = {}  # (file name, error) by id
        self.selection_history: list[str] = []  # image ids, the selected one last
        self.uploader_generation = 0  # part of the uploader's key; a new key resets the widget

    def __getitem__(self, id: str) -> SourceImage:
        return load_sample(id) if id in SAMPLES else self.uploads[id]

    def add_file(self, name: str, data: bytes) -> SourceImage:
        """Store a file. Raise InputError if its header is invalid or a storage limit would be exceeded."""
        for image in self.uploads.values():
            if (image.name, image.data) == (name, data):
                return image
        header = read_header(data)
        megabytes = limits.get_max_upload_megabytes()
        stored_bytes = sum(len(image.data) for image in self.uploads.values())
        if len(self.uploads) >= MAX_UPLOADS or stored_bytes + len(data) > megabytes * 1e6:
            raise InputError("colour.upload_limit", maximum=MAX_UPLOADS, megabytes=megabytes)
        image = SourceImage(secrets.token_hex(8), name, data, header)
        upload_quota.reserve_bytes(image, len(data))
        self.uploads[image.id] = image
        return image

    def add_files(self, files: list[tuple[str, bytes]]) -> None:
        """Store the valid `files` and select the first. Earlier errors for the same names are cleared."""
        names, added = {shorten_name(name) for name, _ in files}, []
        self.errors = {id: entry for id, entry in self.errors.items() if entry[0] not in names}
        for name, data in files:
            try:
                added.append(self.add_file(name, data))
            except InputError as error:
                self.add_error(name, error)
        for image in reversed(added):
            self.select_image(image.id)

    def add_error(self, name: str, error: InputError) -> None:
        existing = [(other, str(reason)) for other, reason in self.errors.values()]
        if (shorten_name(name), str(error)) not in existing:
            self.errors[secrets.token_hex(8)] = shorten_name(name), error.copy_without_traceback()
            self.errors = dict([*self.errors.items()][-MAX_ERRORS:])

    def select_image(self, id: str) -> None:
        if id in SAMPLES or id in self.uploads:
            self.selection_history = [*(other for other in self.selection_history if other != id), id]

    def remove_file(self, id: str) -> None:
        """Remove an image or an error. The previously selected image becomes the selection again."""
        self.uploads.pop(id, None)
        self.errors.pop(id, None)
        self.selection_history = [other for other in self.selection_history if other != id]
