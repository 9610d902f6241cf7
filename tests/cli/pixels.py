"""Print the top and bottom row of each column of a PNG that holds a colour, as JSON: pixels.py PNG RRGGBB"""

import json
import struct
import sys
import zlib

data = open(sys.argv[1], "rb").read()
width, height = struct.unpack(">II", data[16:24])
at, packed = 8, b""
while at < len(data):
    length, kind = struct.unpack(">I4s", data[at:at + 8])
    body = data[at + 8:at + 8 + length]
    assert zlib.crc32(kind + body) == struct.unpack(">I", data[at + 8 + length:at + 12 + length])[0]
    packed += body if kind == b"IDAT" else b""
    at += 12 + length
raw, colour, columns, row = zlib.decompress(packed), bytes.fromhex(sys.argv[2]), {}, b""
for y in range(height):
    line = raw[y * (3 * width + 1):(y + 1) * (3 * width + 1)]
    assert line[0] == 0 or (line[0] == 2 and not any(line[1:]))
    row = row if line[0] else line[1:]
    x = row.find(colour)
    while x >= 0:
        if x % 3 == 0:
            columns.setdefault(x // 3, {"x": x // 3, "top": y})["bottom"] = y
        x = row.find(colour, x + 1)
print(json.dumps({"width": width, "height": height, "columns": [columns[x] for x in sorted(columns)]}))
