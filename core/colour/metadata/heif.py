"""Metadata filter for AVIF and HEIC. They use absolute offsets, so metadata is overwritten in place."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..formats.isobmff import Box, Item, read_boxes, read_items
from .context import FilterContext
from .edits import Edit, apply_edits
from .iptc import RESOURCE_SIGNATURE, filter_iptc, filter_photoshop_resources
from .policy import Category
from .tiff import filter_exif
from .xmp import EMPTY_PACKET, filter_xmp

_EMPTY_EXIF = b"II*\0\x08\0\0\0" + bytes(6)
_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_C2PA_UUID = bytes.fromhex("d8fec3d61b0e483c92975828877ec481")
_STRUCTURAL_BOXES = {b"ftyp", b"etyp", b"meta", b"mini", b"moov", b"moof", b"mfra", b"sidx", b"mdat"}
_CAPTION_BOXES = {b"cprt", b"auth", b"titl", b"dscp", b"\xa9cpy", b"\xa9ART", b"\xa9nam", b"\xa9des"}
_ALPHA_TYPE = re.compile(rb"auxiliary:alpha|auxid:1\0")


def filter_file(data: bytes, context: FilterContext) -> bytes:
    boxes = [*read_boxes(data, 0, len(data))]
    if second_ftyp := next((index for index, box in enumerate(boxes) if index and box.type == b"ftyp"), None):
        del boxes[second_ftyp:]  # an appended video
    context.has_attachment |= any(box.type == b"mpvd" for box in boxes)
    editor = _BoxEditor(data, context)
    editor.filter_boxes(boxes, None)
    kept_ends = [box.end for box in boxes if box not in editor.erased_boxes]
    end = max(kept_ends + [offset + size for offset, size in editor.image_extents])
    context.drop_trailer(data[max(end, boxes[-1].end) :])
    return apply_edits(data, editor.edits, editor.image_extents)[:end] if context.keeps_encoding else b""


@dataclass
class _BoxEditor:
    """Traverses the box tree, collecting edits and the image extents that they must not overlap."""

    data: bytes
    context: FilterContext
    edits: list[Edit] = field(default_factory=list)
    erased_boxes: set[Box] = field(default_factory=set)
    image_extents: list[tuple[int, int]] = field(default_factory=list)

    def filter_boxes(self, boxes: Iterable[Box], parent_type: bytes | None) -> None:
        data, context = self.data, self.context
        for box in boxes:
            if box.type == b"meta":
                self._filter_meta(box)
            elif box.type in (b"moov", b"trak", b"udta", b"iprp", b"ipco"):
                self.filter_boxes(read_boxes(data, box.body, box.end), box.type)
            elif box.type == b"auxC":  # a gain map, a depth map or a matte
                context.has_auxiliary_data |= not _ALPHA_TYPE.search(data, box.body, box.end)
            elif box.type == b"uuid" and parent_type != b"ipco":  # an item may require its properties
                self._filter_uuid_box(box)
            elif parent_type == b"udta":
                if box.type not in _CAPTION_BOXES or Category.DESCRIPTION not in context.kept:
                    self._erase_box(box)
            elif parent_type is None and box.type not in _STRUCTURAL_BOXES:
                context.drop_vendor_data(data[box.body : box.end])
                self._erase_box(box)

    def _filter_meta(self, meta: Box) -> None:
        children = [*read_boxes(self.data, meta.body + 4, meta.end)]
        boxes_by_type = {box.type: box for box in children}
        if not {b"iinf", b"iloc"} <= boxes_by_type.keys():  # QuickTime's keys, such as a location
            self._erase_box(meta)
            return
        self.filter_boxes(children, meta.type)
        for item in read_items(self.data, boxes_by_type):
            self.context.has_auxiliary_data |= item.type == b"tmap"  # a gain map
            if (content := _filter_item(self.data, item, self.context)) is None:
                self.image_extents += item.extents
                continue
            for offset, size in item.extents:
                self.edits.append(Edit(offset, size, content[:size]))
                content = content[size:]
            if content and self.context.keeps_encoding:
                raise ValueError(f"no room for the {item.type!r} item")

    def _filter_uuid_box(self, box: Box) -> None:
        uuid, content = self.data[box.body : box.body + 16], self.data[box.body + 16 : box.end]
        if uuid == _XMP_UUID and (packet := filter_xmp(content, self.context)):
            self.edits.append(Edit(box.body + 16, len(content), packet.ljust(len(content))))
            return
        if uuid not in (_XMP_UUID, _C2PA_UUID):
            self.context.drop_vendor_data(content)
        self._erase_box(box)

    def _erase_box(self, box: Box) -> None:
        header = self.data[box.start : box.body]
        self.edits.append(Edit(box.start, box.end - box.start, header[:4] + b"free" + header[8:]))
        self.erased_boxes.add(box)


def _filter_item(data: bytes, item: Item, context: FilterContext) -> bytes | None:
    """Return what replaces a metadata item, or None for an item that belongs to the image."""
    is_metadata = item.type in (b"Exif", b"iptc", b"mime") and not item.content_type.startswith(b"image/")
    if not is_metadata:
        return None
    if (size := sum(size for _, size in item.extents)) > len(data):
        raise ValueError(f"the extents of the {item.type!r} item overlap")
    content = b"".join(data[offset : offset + size] for offset, size in item.extents)
    if item.type == b"Exif":
        header_size = 4 + int.from_bytes(content[:4])
        exif = filter_exif(content[header_size:], context)
        return content[:header_size] + exif if exif else (bytes(4) + _EMPTY_EXIF)[:size]
    if item.type == b"iptc":
        is_resource = content.startswith(RESOURCE_SIGNATURE)
        return filter_photoshop_resources(content, context) if is_resource else filter_iptc(content, context)
    if b"xml" in item.content_type:
        return (filter_xmp(content, context) or EMPTY_PACKET[:size]).ljust(size)
    context.drop_vendor_data(content)
    return b""
