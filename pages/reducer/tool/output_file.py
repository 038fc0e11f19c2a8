"""The file that an image's download delivers: the conversion's result, or the original if that is better."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from core.colour.formats.writers import FORMATS
from core.colour.names import output_names
from core.colour.original import FilteredOriginal, filter_original
from core.colour.smaller import get_keep_reason
from core.errors import InputError
from core.utils.note import Note
from ui.server.jobs import Job

from ..conversion import Conversion, ResultSummary


@dataclass(frozen=True)
class OutputFile:
    conversion: Conversion
    summary: ResultSummary | None  # None if the original is kept
    notes: tuple[Note, ...]

    @classmethod
    def from_job(cls, conversion: Conversion, job: Job[ResultSummary], any_format: bool) -> OutputFile:
        """Return the result of `job`, or the original if `get_keep_reason` prefers it.

        The original is eligible only if `any_format` will do, with no resizing, lock or shared palette.
        """
        options = conversion.options
        must_change = conversion.is_resized or options.locked or conversion.palette_group
        may_keep = any_format and options.minimises_size and not must_change
        try:
            summary = job.get_result()
        except InputError:
            if may_keep and options.max_bytes and (kept := cls._try_keep_original(conversion)):
                return kept
            raise
        before, after = len(conversion.image.data), summary.byte_count
        if may_keep and (kept := cls._try_keep_original(conversion, after, summary.notes)):
            return kept
        larger = [Note("image.note.larger", {"before": before, "after": after})] if after > before else []
        return cls(conversion, summary, (*larger, *(note for note in summary.notes if note not in larger)))

    @classmethod
    def _try_keep_original(
        cls, conversion: Conversion, new_byte_count: int | None = None, notes: Sequence[Note] = ()
    ) -> OutputFile | None:
        original, image = _get_filtered_original(conversion), conversion.image
        reason = get_keep_reason(len(original.data), conversion.options.max_bytes, new_byte_count, notes)
        if reason is None:
            return None

        def verify_pixels() -> bool:
            Job(original.verify_pixels, image.header.pixel_count).get_result()
            return True

        conversion.get_or_compute(("verified", conversion.options.metadata), verify_pixels, int)
        values: dict[str, object] = {"format": get_format_label(conversion.format), "after": new_byte_count}
        return cls(conversion, None, (Note(f"tool.kept.{reason}", values), *original.notes))

    @property
    def format(self) -> str:
        return self.conversion.format if self.summary else self.conversion.image.format

    @property
    def suffix(self) -> str:
        return "jpg" if self.format == "jpeg" else self.format

    @property
    def byte_count(self) -> int:
        return self.summary.byte_count if self.summary else len(_get_filtered_original(self.conversion).data)

    def get_data(self) -> bytes:
        return self.conversion.get_file() if self.summary else _get_filtered_original(self.conversion).data


def _get_filtered_original(conversion: Conversion) -> FilteredOriginal:
    data, mode = conversion.image.data, conversion.options.metadata
    return conversion.get_or_compute(
        ("filtered", mode), lambda: filter_original(data, mode), lambda original: len(original.data)
    )


def get_format_label(format: str) -> str:
    return FORMATS[format].name if format in FORMATS else format.upper()


def get_file_names(output_files: Sequence[OutputFile]) -> list[str]:
    """Return a safe, unique file name for each of `output_files`."""
    names_by_suffix = defaultdict(list)
    for output_file in output_files:
        names_by_suffix[output_file.suffix].append(output_file.conversion.image.name)
    unique_names = {suffix: iter(output_names(names, suffix)) for suffix, names in names_by_suffix.items()}
    return [next(unique_names[output_file.suffix]) for output_file in output_files]


def create_zip(output_files: Sequence[OutputFile]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:  # the images are compressed already
        for name, output_file in zip(get_file_names(output_files), output_files, strict=True):
            archive.writestr(name, output_file.get_data())
    return file.getvalue()
