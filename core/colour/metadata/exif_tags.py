"""The category of each Exif and TIFF tag. XMP and ImageMagick's PNG text use the same names."""

from PIL.ExifTags import TAGS

from .policy import Category

# Tags whose name in Pillow is missing or differs from the standard.
_NAMES = TAGS | {
    0x0002: "InteropVersion",
    0x830E: "ModelPixelScale",
    0x8482: "ModelTiepoint",
    0x85D8: "ModelTransformation",
    0x87AF: "GeoKeyDirectory",
    0x87B0: "GeoDoubleParams",
    0x87B1: "GeoAsciiParams",
    0xA002: "PixelXDimension",
    0xA003: "PixelYDimension",
    0xA436: "ImageTitle",
    0xA437: "Photographer",
    0xA438: "ImageEditor",
}
_NAMES_BY_CATEGORY = {
    Category.ENCODING: """ExifVersion FlashPixVersion ComponentsConfiguration YCbCrPositioning
        YCbCrCoefficients ReferenceBlackWhite""",
    Category.COLOUR: """ColorSpace WhitePoint PrimaryChromaticities TransferFunction Gamma InteropIndex
        InteropVersion""",
    Category.ORIENTATION: "Orientation",
    Category.SIZE: "XResolution YResolution ResolutionUnit PixelXDimension PixelYDimension",
    # A GeoTIFF's coordinates are the map's content, not its owner's location.
    Category.DESCRIPTION: """ImageDescription ImageTitle UserComment PageName Artist Copyright Photographer
        ImageEditor CameraOwnerName Software Rating RatingPercent XPTitle XPComment XPAuthor XPKeywords
        XPSubject DateTime DateTimeOriginal DateTimeDigitized SubsecTime SubsecTimeOriginal
        SubsecTimeDigitized ModelPixelScale ModelTiepoint ModelTransformation GeoKeyDirectory
        GeoDoubleParams GeoAsciiParams""",
    Category.PRIVATE: """GPSInfo Make Model HostComputer DocumentName TargetPrinter MakerNote BodySerialNumber
        LensMake LensModel LensSerialNumber LensSpecification UniqueCameraModel LocalizedCameraModel
        CameraSerialNumber LensInfo OriginalRawFileName DNGPrivateData PrintImageMatching TimeZoneOffset
        ImageHistory""",
}
_CATEGORIES = {name: category for category, names in _NAMES_BY_CATEGORY.items() for name in names.split()}


def categorise_name(name: str) -> Category:
    """Return the category of the tag `name`. Unlisted tags are private."""
    return _CATEGORIES.get(name, Category.PRIVATE)


def categorise_tag(tag: int, default: Category) -> Category:
    return _CATEGORIES.get(_NAMES.get(tag, ""), default)
