"""A small external decoder for `acreplay check --decoder 'python3 decoder.py {}'`.

It reads a little-endian pcap of Ethernet and IPv4, and reports four types of message.
acreplay compares those, and says what was left out. Put your own parser in `decode`.
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

SERVER_PORTS = range(9000, 9014)
HAS_FRAGMENTS = 0x4
# The optional sections that can come before a packet's fragments, in their order.
SEQUENCE_LISTS = (0x1000, 0x2000)
SECTION_SIZES = {0x4000: 4, 0x1000000: 8, 0x2000000: 4, 0x4000000: 8, 0x8000000: 6}


def datagrams(capture: bytes) -> Iterator[tuple[int, int, int, bytes]]:
    """Yields the frame number, both ports and the payload of each UDP datagram."""
    if capture[:4] != b"\xd4\xc3\xb2\xa1" or capture[20:22] != b"\x01\x00":
        sys.exit("this example reads only little-endian pcap files of Ethernet")
    start, number = 24, 0
    while start + 16 <= len(capture):
        (size,) = struct.unpack_from("<I", capture, start + 8)
        frame = capture[start + 16 : start + 16 + size]
        start, number = start + 16 + size, number + 1
        if len(frame) >= 42 and frame[12:14] == b"\x08\x00" and frame[23] == 17:
            udp = frame[14 + 4 * (frame[14] & 0xF) :]
            source, target, length = struct.unpack_from(">HHH", udp)
            yield number, source, target, udp[8:length]


def messages(packet: bytes) -> Iterator[tuple[int, bytes]]:
    """Yields the slot and the bytes of each message that fits in one fragment."""
    (flags,) = struct.unpack_from("<I", packet, 4)
    start, slot = 20, 0
    for flag in SEQUENCE_LISTS:
        if flags & flag:
            start += 4 + 4 * int.from_bytes(packet[start : start + 4], "little")
    start += sum(size for flag, size in SECTION_SIZES.items() if flags & flag)
    while flags & HAS_FRAGMENTS and start + 16 <= len(packet):
        count, size = struct.unpack_from("<HH", packet, start + 8)
        if count == 1:
            yield slot, packet[start + 16 : start + size]
        start, slot = start + max(size, 16), slot + 1


def decode(message: bytes) -> dict[str, object] | None:
    """Returns the keys to report. Ids, flags and enums can stay plain numbers."""

    def fields(layout: str, names: str, offset: int = 4) -> dict[str, object]:
        return dict(zip(names.split(), struct.unpack_from(layout, message, offset)))

    opcode = int.from_bytes(message[:4], "little")
    line: dict[str, object] = {"opcode": opcode, "size": len(message)}
    if opcode == 0xF74B:
        line["fields"] = fields("<IIHH", "guid state instance_stamp state_stamp")
    elif opcode == 0xF74C:
        line["fields"] = fields("<IHH", "guid instance_stamp movement_stamp")
    elif opcode == 0xF750:
        line["fields"] = fields("<IIf", "guid sound volume")
    elif opcode == 0xF7B1 and message[8:12] == b"\x36\0\0\0":
        line |= {"subtype": 0x36, "fields": fields("<I", "guid", offset=12)}
    else:
        return None
    return line


def main(path: str) -> None:
    seen: set[tuple[int, int, bytes, bytes]] = set()
    for frame, source, target, packet in datagrams(Path(path).read_bytes()):
        if len(packet) < 20 or not (source in SERVER_PORTS or target in SERVER_PORTS):
            continue
        for slot, message in messages(packet):
            # A packet that is sent again keeps its sequence number, and counts once.
            key = (source, target, packet[:4] + bytes([slot]), message)
            if key not in seen and (line := decode(message)):
                seen.add(key)
                print(json.dumps({"frame": frame, "slot": slot} | line))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: decoder.py CAPTURE")
    main(sys.argv[1])
