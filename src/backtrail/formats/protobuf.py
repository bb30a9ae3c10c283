"""Protocol buffers, read by field number without their schema."""

LONGEST_VARINT = 70  # bits
FIXED_SIZES = {1: 8, 5: 4}  # bytes, by wire type


class Fields:
    """One message. Raises ValueError or IndexError if the bytes are not one."""

    def __init__(self, data: bytes = b"") -> None:
        self.chunks: dict[int, list[bytes]] = {}
        self.numbers: dict[int, int] = {}
        place = 0
        while place < len(data):
            key, place = _varint(data, place)
            field, kind = key >> 3, key & 7
            if kind == 0:
                self.numbers[field], place = _varint(data, place)
            elif kind == 2:
                size, place = _varint(data, place)
                self.chunks.setdefault(field, []).append(data[place : place + size])
                place += size
            elif kind in FIXED_SIZES:
                place += FIXED_SIZES[kind]
            else:
                raise ValueError("unknown wire type")
        if place > len(data):
            raise ValueError("cut short")

    def __contains__(self, field: int) -> bool:
        return field in self.chunks

    def __getitem__(self, field: int) -> "Fields":
        """The message in a field; an empty one if the field is not set."""
        return Fields(self.chunks.get(field, [b""])[-1])

    def each(self, field: int) -> list["Fields"]:
        return [Fields(chunk) for chunk in self.chunks.get(field, ())]

    def text(self, field: int) -> str:
        return self.chunks.get(field, [b""])[-1].decode(errors="replace")

    def number(self, field: int) -> int:
        return self.numbers.get(field, 0)


def _varint(data: bytes, start: int) -> tuple[int, int]:
    value = 0
    for place, shift in enumerate(range(0, LONGEST_VARINT, 7), start):
        value |= (data[place] & 0x7F) << shift
        if data[place] < 0x80:
            return value, place + 1
    raise ValueError("a number without end")
