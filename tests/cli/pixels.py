"""Say where a colour is in one of tracepeak's PNG files: pixels.py PNG RRGGBB

Prints JSON: the picture's "width" and "height", and its "columns" that hold the colour, from the left.
Each has its "x", the "top" and "bottom" row with the colour, and the "heights" of its unbroken stretches.
"""

import json
import struct
import sys
import zlib

SIGNATURE = b"\x89PNG\r\n\x1a\n"
PIXEL_BYTES = 3
FILTER_NONE = 0
FILTER_UP = 2


def read_chunks(data):
    """Return the joined bodies of the chunks of each kind, and check that the file is whole."""
    assert data.startswith(SIGNATURE)
    bodies = {}
    at = len(SIGNATURE)
    while at < len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        body, checksum = struct.unpack_from(f">{length}sI", data, at + 8)
        assert zlib.crc32(kind + body) == checksum
        bodies[kind] = bodies.get(kind, b"") + body
        at += 8 + length + 4
    assert b"IEND" in bodies
    return bodies


def read_rows(packed, width, height):
    """Yield the pixels of each row. It knows only the two uses of filters that tracepeak makes."""
    raw = zlib.decompress(packed)
    line_length = 1 + PIXEL_BYTES * width
    assert len(raw) == height * line_length
    row = None
    for start in range(0, len(raw), line_length):
        content = raw[start + 1:start + line_length]
        if raw[start] == FILTER_NONE:
            row = content
        else:
            assert raw[start] == FILTER_UP
            assert content == bytes(len(content))
        yield row


def find_pixels(row, colour):
    """Yield the x of each pixel of that colour."""
    at = row.find(colour)
    while at >= 0:
        if at % PIXEL_BYTES == 0:
            yield at // PIXEL_BYTES
        at = row.find(colour, at + 1)


def find_columns(rows, colour):
    columns = {}
    for y, row in enumerate(rows):
        for x in find_pixels(row, colour):
            column = columns.setdefault(x, {"x": x, "top": y, "bottom": None, "heights": []})
            if column["bottom"] == y - 1:
                column["heights"][-1] += 1
            else:
                column["heights"].append(1)
            column["bottom"] = y
    return [columns[x] for x in sorted(columns)]


def main(path, colour):
    with open(path, "rb") as file:
        chunks = read_chunks(file.read())
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    rows = read_rows(chunks[b"IDAT"], width, height)
    columns = find_columns(rows, bytes.fromhex(colour))
    print(json.dumps({"width": width, "height": height, "columns": columns}))


if __name__ == "__main__":
    main(*sys.argv[1:])
