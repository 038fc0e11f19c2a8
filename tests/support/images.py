"""Test images, and helpers that encode and decode them with Pillow."""

from io import BytesIO

import pillow_heif
from PIL import ExifTags, Image, ImageDraw
from skimage import data

PHOTO = Image.fromarray(data.astronaut()[30:190, 120:360])
SECRET = "Secretcam"


def encode_image(image, format, **options):
    image = image if isinstance(image, Image.Image) else Image.fromarray(image)
    file = BytesIO()
    if format == "HEIC":
        pillow_heif.from_pillow(image).save(file, **options)
    else:
        image.save(file, format, **options)
    return file.getvalue()


def open_image(encoded):
    if encoded[4:11] == b"ftyphei":
        return pillow_heif.HeifImageFile(BytesIO(encoded))
    return Image.open(BytesIO(encoded))


def make_private_exif(orientation=1):
    exif = Image.Exif()
    exif[ExifTags.Base.Make], exif[ExifTags.Base.Orientation] = SECRET, orientation
    exif[ExifTags.IFD.GPSInfo] = {
        ExifTags.GPS.GPSLatitude: (35.0, 39.0, 29.0),
        ExifTags.GPS.GPSMapDatum: SECRET,
    }
    return exif.tobytes()


def make_animation(format="GIF", background=PHOTO, frame_count=6, **options):
    """Return an encoded animation of a circle that moves over `background`, with a global palette."""
    frames = [background.copy() for _ in range(frame_count)]
    for index, frame in enumerate(frames):
        ImageDraw.Draw(frame).ellipse([20 * index, 20, 20 * index + 20, 40], fill="red")
    palette = frames[0].quantize(60)
    first, *rest = (frame.quantize(palette=palette) for frame in frames)
    return encode_image(first, format, save_all=True, append_images=rest, duration=50, loop=0, **options)
