"""A small game client for `acreplay verify --client 'python3 client.py'`.

It reads whole messages and probes from standard input, keeps the objects that the
server describes, and answers each probe. It has no animation, so it reports the
`wire_` keys. `--bug NAME` plants a common mistake, to show how `verify` reports it.
"""

import argparse
import json
import struct
import sys
from collections import defaultdict
from dataclasses import dataclass, field

BUGS = {
    "spawn-motion-ignored": "skip the motion in CreateObject",
    "spawn-stance-ignored": "start every object in NonCombat, even a statue",
    "door-motion-ignored": "never give UpdateMotion to a door",
    "stamps-unchecked": "apply every update, however old",
    "stamps-unwrapped": "compare stamps as plain numbers",
    "equal-stamp-accepted": "take an equal stamp as newer",
    "rotation-order": "read a rotation as x, y, z, w",
    "landblock-offset": "add the landblock's corner to an origin",
    "delete-ignored": "keep deleted objects",
}

CREATE_OBJECT = 0xF745
DELETE_OBJECT = 0xF747
UPDATE_POSITION = 0xF748
PARENT_EVENT = 0xF749
PICKUP_EVENT = 0xF74A
SET_STATE = 0xF74B
UPDATE_MOTION = 0xF74C
UPDATE_OBJECT = 0xF7DB

# Stances and commands are kept as their low 16 bits, as on the wire.
NON_COMBAT = 0x3D
READY = 0x03
DOOR_FLAG = 0x1000
LANDBLOCK_METRES = 192
# In the order in which CreateObject gives them.
STAMPS = (
    "position",
    "movement",
    "state",
    "vector",
    "teleport",
    "server_control",
    "force_position",
    "visual",
    "instance",
)


class Reader:
    """The bytes of one message, read from front to back."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.offset = 0

    def take(self, size: int) -> bytes:
        self.offset += size
        if self.offset > len(self.data):
            raise EOFError
        return self.data[self.offset - size : self.offset]

    def align(self) -> None:
        self.offset += -self.offset % 4

    def u8(self) -> int:
        return self.take(1)[0]

    def u16(self) -> int:
        return int.from_bytes(self.take(2), "little")

    def u32(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def f32(self) -> float:
        return float(struct.unpack("<f", self.take(4))[0])

    def packed(self) -> int:
        first = self.u16()
        return first if first < 0x8000 else (first & 0x7FFF) << 16 | self.u16()

    def string(self) -> str:
        text = self.take(self.u16()).decode("cp1252", "replace")
        self.align()
        return text


@dataclass
class Position:
    cell: int
    origin: list[float]
    rotation: list[float]


@dataclass
class Motion:
    stance: int
    # A MoveTo or TurnTo names no command.
    command: int | None


@dataclass
class GameObject:
    guid: int
    physics_state: int = 0
    motion: Motion | None = None
    position: Position | None = None
    parent: int | None = None
    scale: float = 1.0
    stamps: dict[str, int] = field(default_factory=dict)
    name: str = ""
    wcid: int = 0
    description_flags: int = 0


def read_position(reader: Reader, flags: int = 0) -> Position:
    """`flags` are those of UpdatePosition, which leaves out parts that are zero."""
    cell = reader.u32()
    origin = [reader.f32() for _ in range(3)]
    rotation = [0.0 if flags & bit else reader.f32() for bit in (8, 16, 32, 64)]
    return Position(cell, origin, rotation)


def read_motion(reader: Reader) -> Motion:
    kind = reader.u8()
    reader.u8()  # options
    stance = reader.u16()
    if kind != 0:
        return Motion(stance or NON_COMBAT, None)
    flags = reader.u32()
    stance = reader.u16() if flags & 0x1 else NON_COMBAT
    command = reader.u16() if flags & 0x2 else READY
    return Motion(stance or NON_COMBAT, command)


def skip_appearance(reader: Reader) -> None:
    _, palettes, textures, parts = reader.take(4)
    if palettes:
        reader.packed()
    for _ in range(palettes):
        reader.packed()
        reader.take(2)
    for ids in [2] * textures + [1] * parts:
        reader.u8()
        for _ in range(ids):
            reader.packed()
    reader.align()


def read_physics(reader: Reader, new: GameObject) -> None:
    flags = reader.u32()

    def skip(size: int, *bits: int) -> None:
        reader.take(size * sum(1 for bit in bits if flags & bit))

    new.physics_state = reader.u32()
    if not flags & 0x10000:
        skip(4, 0x20000)  # placement
    elif size := reader.u32():
        new.motion = read_motion(Reader(reader.take(size)))
        reader.u32()  # autonomous
    if flags & 0x8000:
        new.position = read_position(reader)
    skip(4, 0x2, 0x800, 0x1000, 0x1)  # three tables, and the Setup
    if flags & 0x20:
        new.parent = reader.u32()
        reader.u32()  # attachment point
    if flags & 0x40:
        reader.take(8 * reader.u32())  # children
    if flags & 0x80:
        new.scale = reader.f32()
    skip(4, 0x100, 0x200, 0x40000)  # friction, elasticity, translucency
    skip(12, 0x4, 0x8, 0x10)  # velocity, acceleration, angular velocity
    skip(4, 0x2000, 0x4000)  # a script, and its intensity
    new.stamps = {name: reader.u16() for name in STAMPS}
    reader.align()


def read_object(reader: Reader) -> GameObject:
    new = GameObject(reader.u32())
    skip_appearance(reader)
    read_physics(reader, new)
    reader.u32()  # which optional fields follow; this client needs none of them
    new.name = reader.string()
    new.wcid = reader.packed()
    reader.packed()  # icon
    reader.u32()  # item type
    new.description_flags = reader.u32()
    return new


class Client:
    """The objects that the server has described, and the rules for updating them."""

    def __init__(self, bugs: set[str]) -> None:
        self.bugs = bugs
        self.objects: dict[int, GameObject] = {}
        # Updates that came before the CreateObject that they are meant for.
        self.held: dict[int, list[bytes]] = defaultdict(list)

    def receive(self, message: bytes) -> None:
        """Takes one message from the server."""
        handlers = {
            CREATE_OBJECT: self.on_create,
            UPDATE_OBJECT: self.on_update_object,
            DELETE_OBJECT: self.on_delete,
            UPDATE_POSITION: self.on_position,
            PARENT_EVENT: self.on_parent,
            PICKUP_EVENT: self.on_pickup,
            SET_STATE: self.on_state,
            UPDATE_MOTION: self.on_motion,
        }
        reader = Reader(message)
        try:
            if handler := handlers.get(reader.u32()):
                handler(reader)
        except EOFError:
            print(f"a message is cut short: {message[:8].hex()}", file=sys.stderr)

    def is_older(self, stamp: int, than: int) -> bool:
        if "stamps-unchecked" in self.bugs:
            return False
        if "stamps-unwrapped" in self.bugs:
            return stamp < than
        return 0 < (than - stamp) % 0x10000 < 0x8000

    def accept(self, target: GameObject, kind: str, stamp: int) -> bool:
        """Says whether a stamp is newer than the object's, and if so stores it."""
        takes_equal = self.bugs & {"stamps-unchecked", "equal-stamp-accepted"}
        if stamp == target.stamps[kind]:
            return bool(takes_equal)
        if self.is_older(stamp, target.stamps[kind]):
            return False
        target.stamps[kind] = stamp
        return True

    def find(self, guid: int, instance: int, reader: Reader) -> GameObject | None:
        """Returns the object that an update is for. One that is early is held."""
        target = self.objects.get(guid)
        if target is not None:
            if instance == target.stamps["instance"] or "stamps-unchecked" in self.bugs:
                return target
            if self.is_older(instance, target.stamps["instance"]):
                return None
        self.held[guid].append(reader.data)
        return None

    def read_spawn(self, reader: Reader) -> GameObject:
        new = read_object(reader)
        if new.motion and "spawn-motion-ignored" in self.bugs:
            new.motion = Motion(NON_COMBAT, READY)
        if new.motion and "spawn-stance-ignored" in self.bugs:
            new.motion.stance = NON_COMBAT
        return new

    def add(self, new: GameObject) -> None:
        self.objects[new.guid] = new
        for message in self.held.pop(new.guid, []):
            self.receive(message)

    def on_create(self, reader: Reader) -> None:
        new = self.read_spawn(reader)
        old = self.objects.get(new.guid)
        if old is None:
            self.add(new)
        elif new.stamps["instance"] == old.stamps["instance"]:
            self.merge(old, new)
        elif not self.is_older(new.stamps["instance"], old.stamps["instance"]):
            self.add(new)

    def merge(self, old: GameObject, new: GameObject) -> None:
        """Takes a repeated CreateObject, in which each part goes by its own stamp."""
        if self.accept(old, "position", new.stamps["position"]):
            old.position = new.position
            old.parent = new.parent
            old.stamps["teleport"] = new.stamps["teleport"]
        if self.accept(old, "movement", new.stamps["movement"]):
            old.motion = new.motion
            old.stamps["server_control"] = new.stamps["server_control"]
        if self.accept(old, "state", new.stamps["state"]):
            old.physics_state = new.physics_state
        old.name = new.name
        old.wcid = new.wcid
        old.description_flags = new.description_flags
        old.scale = new.scale

    def on_update_object(self, reader: Reader) -> None:
        self.add(self.read_spawn(reader))

    def on_delete(self, reader: Reader) -> None:
        guid, instance = reader.u32(), reader.u16()
        if self.find(guid, instance, reader) and "delete-ignored" not in self.bugs:
            del self.objects[guid]

    def on_position(self, reader: Reader) -> None:
        guid, flags = reader.u32(), reader.u32()
        position = read_position(reader, flags)
        reader.take(12 if flags & 0x1 else 0)  # velocity
        reader.take(4 if flags & 0x2 else 0)  # placement
        instance, stamp, teleport = reader.u16(), reader.u16(), reader.u16()
        target = self.find(guid, instance, reader)
        if target is None or self.is_older(teleport, target.stamps["teleport"]):
            return
        if self.accept(target, "position", stamp):
            target.stamps["teleport"] = teleport
            target.position = position
            target.parent = None

    def on_parent(self, reader: Reader) -> None:
        parent, guid = reader.u32(), reader.u32()
        reader.take(8)  # attachment point and placement
        # The instance stamp is the parent's, and the position stamp the child's.
        instance, stamp = reader.u16(), reader.u16()
        child = self.objects.get(guid)
        if child is None:
            self.held[guid].append(reader.data)
        elif self.find(parent, instance, reader) and self.accept(
            child, "position", stamp
        ):
            child.parent = parent

    def on_pickup(self, reader: Reader) -> None:
        guid, instance, stamp = reader.u32(), reader.u16(), reader.u16()
        target = self.find(guid, instance, reader)
        if target and self.accept(target, "position", stamp):
            target.position = None
            target.parent = None

    def on_state(self, reader: Reader) -> None:
        guid, state = reader.u32(), reader.u32()
        instance, stamp = reader.u16(), reader.u16()
        target = self.find(guid, instance, reader)
        if target and self.accept(target, "state", stamp):
            target.physics_state = state

    def on_motion(self, reader: Reader) -> None:
        guid = reader.u32()
        instance, stamp, control = reader.u16(), reader.u16(), reader.u16()
        reader.u8()  # autonomous
        reader.align()
        motion = read_motion(reader)
        target = self.find(guid, instance, reader)
        if target is None or not self.accept(target, "movement", stamp):
            return
        if target.description_flags & DOOR_FLAG and "door-motion-ignored" in self.bugs:
            return
        if not self.is_older(control, target.stamps["server_control"]):
            target.stamps["server_control"] = control
            target.motion = motion

    def describe(self, target: GameObject) -> dict[str, object]:
        """Gives one object in the keys of `acreplay state --json`."""
        answer: dict[str, object] = {
            "guid": target.guid,
            "name": target.name,
            "wcid": target.wcid,
            "scale": target.scale,
            "parent": target.parent,
            "wire_physics_state": target.physics_state,
        }
        if target.motion:
            answer["wire_stance"] = target.motion.stance
            answer["wire_cycle"] = target.motion.command
        if target.parent is None:
            answer["in_scene"] = target.position is not None
            if target.position:
                answer |= self.describe_position(target.position)
        return answer

    def describe_position(self, position: Position) -> dict[str, object]:
        x, y, z = position.origin
        if "landblock-offset" in self.bugs:
            x += LANDBLOCK_METRES * (position.cell >> 24)
            y += LANDBLOCK_METRES * (position.cell >> 16 & 0xFF)
        rotation = position.rotation
        if "rotation-order" in self.bugs:
            rotation = rotation[3:] + rotation[:3]
        return {"cell": position.cell, "origin": [x, y, z], "rotation": rotation}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="bugs:\n" + "\n".join(f"  {bug:22}{text}" for bug, text in BUGS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--bug", action="append", default=[], choices=BUGS, metavar="NAME"
    )
    client = Client(set(parser.parse_args().bug))
    for text in sys.stdin:
        line = json.loads(text)
        if "probe" in line:
            found = (client.objects.get(int(guid, 16)) for guid in line["guids"])
            entities = [client.describe(target) for target in found if target]
            print(json.dumps({"probe": line["probe"], "entities": entities}))
        elif line["direction"] == "s2c":
            client.receive(bytes.fromhex(line["bytes"]))


if __name__ == "__main__":
    main()
