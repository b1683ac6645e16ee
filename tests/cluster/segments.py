"""Reads a shard's files by proto/replay.proto alone, as a check on the program."""

import struct
from dataclasses import dataclass

from deguv_wire import message


def _table_entry(value):
    for _ in range(8):
        value = value >> 1 ^ 0x82F63B78 * (value & 1)
    return value


TABLE = [_table_entry(byte) for byte in range(256)]


def crc32c(data):
    value = 0xFFFFFFFF
    for byte in data:
        value = TABLE[(value ^ byte) & 0xFF] ^ value >> 8
    return value ^ 0xFFFFFFFF


def spans(data):
    """The start and end of each record whose length is intact."""
    at = 0
    while at + 12 <= len(data):
        length, checksum = struct.unpack_from("<2I", data, at)
        if crc32c(data[at : at + 4]) == checksum and at + 12 + length <= len(data):
            yield at, at + 12 + length
            at += 12 + length
        else:
            at += 1


@dataclass(frozen=True)
class Stored:
    writer: int
    sequence: int
    lease: int
    transitions: int


def read(record):
    """The chunk in a record, or None if that is damaged."""
    if crc32c(record[12:]) != struct.unpack_from("<I", record, 8)[0]:
        return None
    chunk = message("Chunk").FromString(record[12:])
    return Stored(chunk.writer, chunk.sequence, chunk.lease, len(chunk.rewards))


def stored(folder):
    for path in sorted(folder.glob("*.segment")):
        data = path.read_bytes()
        yield from filter(None, (read(data[start:end]) for start, end in spans(data) if start > 0))
