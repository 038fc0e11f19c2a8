"""Helpers that upload a table or an image to a lesson, and read its downloads."""

import base64
import csv
import io

import numpy as np
from PIL import Image

from core.session.own_data import download, table_import
from core.session.own_data.table import File


def upload_table(controller, content, **options):
    content = content if isinstance(content, bytes) else content.encode()
    return table_import.import_file(controller, File("table", content), **options)


def download_points(controller):
    return download.create_csv_builder(controller, controller.get_renderer("en"))()


def parse_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def create_image_chunks(content, name="photo.png", chunk_size=10**9):
    """Return the actions that upload `content`: a file's bytes, or pixels that a browser has decoded."""
    fields = {"do": "upload", "name": name, "file_size": len(content)}
    if not isinstance(content, bytes):
        fields["size"], content = content.shape[1::-1], Image.fromarray(content).convert("RGBA").tobytes()
    return [
        fields
        | {"length": len(content), "offset": offset}
        | {"content": base64.b64encode(content[offset : offset + chunk_size]).decode()}
        for offset in range(0, max(1, len(content)), chunk_size)
    ]


def get_status(reply):
    return next(block for block in reply["page"]["primary_blocks"] if block["kind"] == "status")


def decode_last_raster(reply):
    """Return the RGBA pixels of the image on the board."""
    source = reply["frames"][str(reply["index"])]["layers"][-1]["source"]
    return decode_png(base64.b64decode(source.partition(",")[2]))


def decode_png(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGBA"))
