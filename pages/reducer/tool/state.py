"""A visitor's state in the reducer: settings for all images, and locked colours for each."""

from contextlib import suppress
from dataclasses import replace

from core.colour.formats.writers import FORMATS
from core.colour.palettes import Colours, parse_colour, parse_palette, to_hex
from core.errors import InputError
from ui.server.visitor import Visitor

from ..conversion import Conversion
from ..images import SourceImage, UploadStore
from ..page_state import ImagePageState
from . import settings
from .lossy_conversion import LossyConversion

ALL_IMAGES_KEY = ""


class ReducerState(ImagePageState):
    namespace = "tool"
    settings_by_name = settings.SETTINGS

    def __init__(self, store: UploadStore) -> None:
        super().__init__(store)
        self._lock_texts: dict[str, str] = {}  # unparsed, by image id
        self.compared_image_id = ""  # the image whose result the viewer last received

    @property
    def images(self) -> list[SourceImage]:
        """The uploads, or else the selected sample."""
        store = self.store
        return [*store.uploads.values()] or [store[image_id] for image_id in store.selection_history[-1:]]

    @property
    def image(self) -> SourceImage:
        images = {image.id: image for image in self.images}
        return next(images[key] for key in reversed(self.store.selection_history) if key in images)

    @property
    def is_palette_shared(self) -> bool:
        return self.values["share"] and settings.is_palette_learnt(self.values) and len(self.images) > 1

    def set_value(self, name: str, value: object) -> None:
        """Set a value. The selected image's locks carry over when locks become shared or per-image."""
        lock_text = self.get_lock_text(self.image) if self.images else ""
        super().set_value(name, value)
        if self.images:
            self.set_lock_text(lock_text)

    def create_conversion(self, visitor: Visitor, image: SourceImage) -> Conversion:
        palette_group = tuple(self.images) if self.is_palette_shared else ()
        locked = self._parse_locks(image) if settings.is_palette_learnt(self.values) else ()
        format = self.values["format"]
        if is_automatic := format == settings.AUTOMATIC:
            input_format, *other_formats = {member.format for member in palette_group or [image]}
            format = input_format if input_format in FORMATS and not other_formats else "png"
        options = settings.create_options(self.values, format, locked)
        if is_automatic and options.minimises_size and image.is_lossy and not (locked or palette_group):
            return LossyConversion(visitor, image, replace(options, format="png"))
        return Conversion(visitor, image, options, palette_group)

    def _get_lock_key(self, image: SourceImage) -> str:
        is_shared = self.is_palette_shared or (self.values["lock_all"] and len(self.images) > 1)
        return ALL_IMAGES_KEY if is_shared else image.id

    def get_lock_text(self, image: SourceImage) -> str:
        return self._lock_texts.get(self._get_lock_key(image), "")

    def set_lock_text(self, lock_text: str) -> None:
        self._lock_texts[self._get_lock_key(self.image)] = lock_text

    def _parse_locks(self, image: SourceImage) -> Colours:
        lock_text = self.get_lock_text(image)
        return parse_palette(lock_text) if lock_text.strip() else ()

    @property
    def locked_codes(self) -> list[str]:
        """The selected image's locked hex codes, or [] if its lock text is invalid."""
        with suppress(InputError):
            return [*map(to_hex, self._parse_locks(self.image))]
        return []

    def unlock_colour(self, code: str) -> None:
        self.set_lock_text(", ".join(locked_code for locked_code in self.locked_codes if locked_code != code))

    def replace_colour(self, old_code: str, new_code: str) -> None:
        """Lock `new_code` in a learnt palette, even if unchanged. A fixed palette becomes a custom one."""
        if settings.is_palette_learnt(self.values):
            other_codes = [code for code in self.locked_codes if code != old_code]
            self.set_lock_text(", ".join(dict.fromkeys([*other_codes, new_code])))
            return
        palette = settings.create_options(self.values, "png").palette or [parse_colour(old_code)]
        codes = [new_code if code == old_code else code for code in map(to_hex, palette)]
        self.values |= {"palette": "own", "own": ", ".join(codes)}
