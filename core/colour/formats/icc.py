"""Construction of an RGB ICC profile for a colour space that a file declares by other means."""

import struct

import numpy as np
from numpy.typing import ArrayLike

_D50 = np.array([0.9642, 1, 0.8249])  # white point of the ICC profile connection space, in XYZ
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_SRGB_CURVE = (2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
_HEADER_SIZE = 128


def build_profile(primaries: ArrayLike, white: ArrayLike, gamma: float | None = None) -> bytes:
    """Return a version 4 display profile.

    `primaries` is the (3, 2) xy of red, green and blue, and `white` the xy of white. Without `gamma`,
    the curve is sRGB's. Degenerate chromaticities raise ArithmeticError or ValueError.
    """
    with np.errstate(all="raise"):
        x, y = np.vstack([primaries, white]).T
        *colours, white_xyz = np.column_stack([x / y, np.ones(4), (1 - x - y) / y])
        to_xyz = np.transpose(colours) * np.linalg.solve(np.transpose(colours), white_xyz)
        cone_gains = (_BRADFORD @ _D50) / (_BRADFORD @ white_xyz)
        adaptation = np.linalg.solve(_BRADFORD, cone_gains[:, None] * _BRADFORD)
        red, green, blue = (adaptation @ to_xyz).T
        curve = _pack_tag(b"para", struct.pack(">Hxx", 0 if gamma else 3) + _pack_fixed(gamma or _SRGB_CURVE))
        tags = {
            b"desc": _pack_text("RGB"),
            b"cprt": _pack_text("No copyright"),
            b"chad": _pack_tag(b"sf32", _pack_fixed(adaptation)),
            **{
                name: _pack_tag(b"XYZ ", _pack_fixed(xyz))
                for name, xyz in {b"wtpt": _D50, b"rXYZ": red, b"gXYZ": green, b"bXYZ": blue}.items()
            },
            **dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), curve),
        }
    table, offset = [struct.pack(">I", len(tags))], _HEADER_SIZE + 4 + 12 * len(tags)
    for name, body in tags.items():
        table.append(struct.pack(">4sII", name, offset, len(body)))
        offset += len(body)
    # The date is fixed, so that the same input gives the same file.
    header = struct.pack(">I4xI12s6H4s28x", offset, 0x04300000, b"mntrRGB XYZ ", 2000, 1, 1, 0, 0, 0, b"acsp")
    return b"".join([(header + _pack_fixed(_D50)).ljust(_HEADER_SIZE, b"\0"), *table, *tags.values()])


def _pack_tag(type: bytes, body: bytes) -> bytes:
    return type + bytes(4) + body + bytes(-len(body) % 4)


def _pack_text(text: str) -> bytes:
    encoded = text.encode("utf-16-be")
    return _pack_tag(b"mluc", struct.pack(">II4sII", 1, 12, b"enUS", len(encoded), 28) + encoded)


def _pack_fixed(values: ArrayLike) -> bytes:
    """Encode `values` as ICC s15Fixed16 numbers."""
    return np.rint(np.atleast_1d(values) * 65536).astype(">i4").tobytes()
