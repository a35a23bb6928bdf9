"""Files to upload."""

import struct
import zlib


def chunk(body: bytes) -> bytes:
    return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))


def png(name: str) -> bytes:
    """A small image whose colour comes from its name, so that its bytes tell which one was sent."""
    colour = zlib.crc32(name.encode()).to_bytes(4, "big")[:3]
    head = b"IHDR" + struct.pack(">IIBBBBB", 64, 64, 8, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress((b"\0" + colour * 64) * 64)
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [head, pixels, b"IEND"]))
