"""Metadata filter for XMP.

The vocabulary is open, so a property is kept unless its namespace or name is private.
"""

import re
from collections.abc import Mapping

from lxml import etree

from ...errors import InputError
from .context import FilterContext
from .exif_tags import categorise_name
from .policy import Category, is_private_name, remove_paths

EMPTY_PACKET = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>'
_MAX_TAG_COUNT = 500_000  # each takes about 300 bytes in memory
_MAX_CAPTION_LENGTH = 4096  # a longer value is embedded data, which must not be searched for paths

_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
}
_RDF, _XML = f"{{{_NAMESPACES['rdf']}}}", "{http://www.w3.org/XML/1998/namespace}"

# These match "{namespace}name".
_EXIF_PROPERTY = re.compile(r"\{http://(ns\.adobe\.com/(exif|tiff)|cipa\.jp/exif)/1\.0/}")
_CREDIT = re.compile(
    r"useplus\.org|creativecommons\.org|/xap/1\.0/rights/|}(CreatorContactInfo|creator|rights)$"
)
_CATEGORIES = {
    re.compile(
        r"/xap/1\.0/mm/|/exif/1\.0/aux/|dji\.com|}(MotionPhoto|MicroVideo)"
        r"|}(Model|State|coverage|CreatorTool|DocumentAncestors|History|Thumbnails)$"
    ): Category.PRIVATE,
    re.compile(
        r"/hdr-gain-map/|ns\.apple\.com/(?!faceinfo)|/photos/(dd|1\.0/(container|depthmap|image))/"
    ): Category.ENCODING,
    re.compile(r"/photoshop/1\.0/}(ICCProfile|ColorMode)$"): Category.COLOUR,
    re.compile(r"/photos/1\.0/panorama/|}HasExtendedXMP$"): Category.DISPLAY,
}
# An entry of a motion photo's directory that points to its video, which is never kept without the rest.
_VIDEO_ITEMS = """//rdf:li[.//@*[local-name()='Mime' and starts-with(., 'video/')]
                           or .//*[local-name()='Mime' and starts-with(., 'video/')]]"""
# By caption keyword: the property's prefix and name, and its type of array.
_CAPTION_PROPERTIES = {
    "Title": ("dc", "title", "Alt"),
    "Author": ("dc", "creator", "Seq"),
    "Description": ("dc", "description", "Alt"),
    "Copyright": ("dc", "rights", "Alt"),
    "License": ("xmpRights", "UsageTerms", "Alt"),
    "Comment": ("exif", "UserComment", "Alt"),
}


def filter_xmp(packet: bytes, context: FilterContext) -> bytes:
    """Return `packet` with only the kept properties, or b"" if none remain."""
    filtered = filter_packet(packet, context.kept)
    context.xmp = context.xmp or filtered
    return filtered


def filter_packet(packet: bytes, kept: Category) -> bytes:
    """Filter like `filter_xmp`, without recording the result. If nothing is removed, return `packet`."""
    rdf, is_well_formed = _parse_packet(packet)
    if rdf is None:
        return b""
    original = _serialise_packet(rdf)
    if Category.PRIVATE not in kept:
        etree.strip_tags(rdf.getroottree(), etree.Comment)
        for item in rdf.xpath(_VIDEO_ITEMS, namespaces=_NAMESPACES):
            item.getparent().remove(item)
    for description in list(rdf):
        _filter_properties(description, kept, Category.DESCRIPTION)
        if not len(description) and all(name.startswith((_RDF, _XML)) for name in description.attrib):
            rdf.remove(description)
    if not len(rdf):
        return b""
    if is_well_formed and _serialise_packet(rdf) == original:
        return packet
    etree.cleanup_namespaces(rdf)
    return _serialise_packet(rdf)


def add_captions(packet: bytes, captions: Mapping[str, str]) -> bytes:
    """Return `packet`, which may be empty, with those `captions` for which it has no property yet."""
    rdf, _ = _parse_packet(packet)
    if rdf is None:
        rdf = etree.SubElement(etree.fromstring(EMPTY_PACKET), f"{_RDF}RDF", nsmap=_NAMESPACES)
    description = etree.SubElement(rdf, f"{_RDF}Description", {f"{_RDF}about": ""}, _NAMESPACES)
    for keyword, (prefix, name, array_type) in _CAPTION_PROPERTIES.items():
        if keyword in captions and not rdf.xpath(f"*/{prefix}:{name}", namespaces=_NAMESPACES):
            element = etree.SubElement(description, f"{{{_NAMESPACES[prefix]}}}{name}")
            item = etree.SubElement(etree.SubElement(element, _RDF + array_type), f"{_RDF}li")
            item.text = re.sub(r"[\0-\x08\x0b-\x1f\ufffe\uffff]", "", captions[keyword])  # illegal in XML
            if array_type == "Alt":
                item.set(f"{_XML}lang", "x-default")
    if not len(description):
        return packet
    etree.cleanup_namespaces(rdf)
    return _serialise_packet(rdf)


def _parse_packet(packet: bytes) -> tuple[etree._Element | None, bool]:
    """Return the rdf:RDF element, as far as it can be recovered, and whether `packet` is well-formed."""
    if packet.count(b"<") + packet.count(b'="') + packet.count(b"='") > _MAX_TAG_COUNT:
        raise InputError("image.too_much_metadata")
    parser = etree.XMLParser(recover=True, resolve_entities=False, remove_blank_text=True, huge_tree=True)
    try:
        root = etree.fromstring(packet.strip(b"\0 \r\n"), parser)
    except etree.XMLSyntaxError:
        return None, False
    if root is None or root.getroottree().docinfo.doctype:  # XMP forbids a DTD
        return None, False
    return next(root.iter(f"{_RDF}RDF"), None), not parser.error_log.filter_from_errors()


def _serialise_packet(rdf: etree._Element) -> bytes:
    return etree.tostring(rdf.getroottree(), encoding="utf-8")


def _filter_properties(element: etree._Element, kept: Category, inherited: Category) -> None:
    """Remove from `element`'s subtree each property whose category is not in `kept`, and each file path."""

    def filter_value(value: str) -> str:
        return value if Category.PRIVATE in kept or len(value) > _MAX_CAPTION_LENGTH else remove_paths(value)

    for name, value in element.items():
        if not name.startswith((_RDF, _XML)) and _categorise_property(name, inherited) not in kept:
            del element.attrib[name]
        elif (filtered := filter_value(value)) != value:
            element.set(name, filtered)
    if element.text:
        element.text = filter_value(element.text)
    for child in list(element.iterchildren(etree.Element)):
        category = inherited if child.tag.startswith(_RDF) else _categorise_property(child.tag, inherited)
        if category not in kept:
            element.remove(child)
        elif not _CREDIT.search(child.tag):  # a creator's postal address is a credit, not a location
            _filter_properties(child, kept, category)


def _categorise_property(qualified_name: str, inherited: Category) -> Category:
    name = qualified_name.rpartition("}")[2]
    if _EXIF_PROPERTY.match(qualified_name):
        return categorise_name(name)
    if _CREDIT.search(qualified_name):
        return Category.DESCRIPTION
    if is_private_name(name):
        return Category.PRIVATE
    return next(
        (category for pattern, category in _CATEGORIES.items() if pattern.search(qualified_name)), inherited
    )
