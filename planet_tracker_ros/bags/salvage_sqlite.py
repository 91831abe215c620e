"""Every whole message of an SQLite bag that is cut short.

SQLite reaches rows through pages that may lie in the lost part, so this reads the pages of rows in
the order of the file, by https://sqlite.org/fileformat2.html.
"""

import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from planet_tracker_ros.bags.entries import Channel, Entry
from planet_tracker_ros.bags.limits import MAX_RECORD_BYTES

MAGIC, TABLE_LEAF = b"SQLite format 3\0", 13
INTEGER_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)  # by serial type
PAGE_SIZES = [2**power for power in range(9, 17)]
MAX_VARINT_BYTES = 9
MAX_HEADER_BYTES = 100  # of a row; a bag's tables have few columns
Row = list[int | str | bytes | None]


def salvage_sqlite(path: Path) -> Iterator[Entry]:
    channels: dict[int, Channel] = {}
    for number, row in _rows(path):
        match row:
            case [_, str(topic), str(kind), "cdr", *_]:
                channels[number] = Channel(topic, kind)
    for _, row in _rows(path):
        match row:
            case [None, int(topic_id), int(time), bytes(data)] if topic_id in channels:
                yield Entry(channels[topic_id], time, data)


def _rows(path: Path) -> Iterator[tuple[int, Row]]:
    """Of every table, with their row numbers, in the order of each page's first."""
    if path.stat().st_size < 100:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        size = _number(data[16:18]) if data[16:18] != b"\0\1" else 65536
        if data[:16] != MAGIC or size not in PAGE_SIZES:
            return
        starts = range(size, len(data) - size + 1, size)
        firsts = ((next(_cells(data, start, size), None), start) for start in starts)
        for _, start in sorted((cell[1], start) for cell, start in firsts if cell):
            for length, number, at in _cells(data, start, size):
                with suppress(IndexError, UnicodeError):
                    yield number, _values(_payload(data, at, length, size))


def _cells(data: mmap.mmap, start: int, size: int) -> Iterator[tuple[int, int, int]]:
    """Those of a page of rows that can be read. Any other page has none."""
    end = start + 8 + 2 * _number(data[start + 3 : start + 5])
    if data[start] == TABLE_LEAF and end <= start + size:
        for slot in range(start + 8, end, 2):
            with suppress(IndexError):
                yield _cell(data, start + _number(data[slot : slot + 2]))


def _cell(data: mmap.mmap, at: int) -> tuple[int, int, int]:
    """Its length, its row number and where its content starts."""
    length, at = _varint(data, at)
    return length, *_varint(data, at)


def _payload(data: mmap.mmap, at: int, length: int, size: int) -> bytes:
    """What does not fit the page follows in a chain of others."""
    if length > min(len(data), MAX_RECORD_BYTES):  # a damaged chain may run in a circle
        raise IndexError
    most, least = size - 35, (size - 12) * 32 // 255 - 23
    local = least + (length - least) % (size - 4)
    local = length if length <= most else local if local <= most else least
    parts, link = [data[at : at + local]], at + local
    for _ in range(-((local - length) // (size - 4))):
        link = (_number(data[link : link + 4]) - 1) * size
        if not 0 < link <= len(data) - size:
            raise IndexError
        parts.append(data[link + 4 : link + size])
    return b"".join(parts)[:length]


def _values(payload: bytes) -> Row:
    end, at = _varint(payload, 0)
    if end > MAX_HEADER_BYTES:
        raise IndexError
    values, start = Row(), end
    while at < end:
        serial, at = _varint(payload, at)
        length = INTEGER_SIZES[serial] if serial < 12 else (serial - 12) // 2
        raw, start = payload[start : start + length], start + length
        if serial >= 12:
            values.append(raw.decode() if serial % 2 else raw)
        else:
            values.append(_number(raw) + (serial == 9) if serial else None)
    return values


def _varint(data: bytes | mmap.mmap, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at, at + MAX_VARINT_BYTES):
        value = value << 7 | data[end] & 127
        if data[end] < 128:
            return value, end + 1
    raise IndexError  # only a negative number is longer, and a bag has none


def _number(raw: bytes) -> int:
    return int.from_bytes(raw, "big")
