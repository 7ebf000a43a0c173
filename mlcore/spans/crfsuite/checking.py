"""Checks a CRFsuite file from elsewhere. CRFsuite follows its offsets and indexes unchecked."""

import struct

_HEADER = struct.Struct("<4sI4s9I")
_FEATURE = struct.Struct("<3Id")
_CHUNK_HEADER = 12
_DICTIONARY_HEADER = struct.Struct("<4s5I")
_BYTE_ORDER, _HASH_TABLES = 0x62445371, 256
_MOST_LABELS, _MOST_WEIGHT = 5, 1e4


def is_sound(data: bytes) -> bool:
    """Whether all that tagging would read or write lies within bounds."""
    try:
        magic, size, kind, _, _, labels, attributes, *offsets = _HEADER.unpack_from(data)
        at_features, at_labels, at_attributes, at_label_lists, at_attribute_lists = offsets
        (features,) = _numbers(data, at_features + 8, 1)
        table = (at_features + _CHUNK_HEADER + n * _FEATURE.size for n in range(features))
        return (
            (magic, size, kind) == (b"lCRF", len(data), b"FOMC")
            and 1 <= labels <= _MOST_LABELS
            and all(
                label < labels and abs(weight) < _MOST_WEIGHT
                for _, _, label, weight in (_FEATURE.unpack_from(data, at) for at in table)
            )
            and _lists_are_sound(data, at_label_lists, labels, features)
            and _lists_are_sound(data, at_attribute_lists, attributes, features)
            and _dictionary_is_sound(data[at_labels:], labels)
            and _dictionary_is_sound(data[at_attributes:], attributes)
        )
    except (struct.error, IndexError):
        return False


def _lists_are_sound(data: bytes, start: int, count: int, features: int) -> bool:
    """Each label and attribute lists its features, one for each label at most."""
    return all(
        (length := _numbers(data, at, 1)[0]) <= _MOST_LABELS
        and all(number < features for number in _numbers(data, at + 4, length))
        for at in _numbers(data, start + _CHUNK_HEADER, count)
    )


def _dictionary_is_sound(data: bytes, count: int) -> bool:
    """Hash tables lead from names to records, and an array leads to them from numbers."""
    magic, size, _, order, array_size, at_array = _DICTIONARY_HEADER.unpack_from(data)
    places = _numbers(data, _DICTIONARY_HEADER.size, 2 * _HASH_TABLES)
    if (magic, order) != (b"CQDB", _BYTE_ORDER) or size > len(data):
        return False
    if sum(places[1::2]) != 2 * count or array_size < count or bool(at_array) != bool(count):
        return False
    records = list(_numbers(data, at_array, count))
    for at, length in zip(places[::2], places[1::2], strict=True):
        buckets = _numbers(data, at, 2 * length)[1::2]
        # A search ends only at an empty bucket.
        if bool(at) != bool(length) or 2 * buckets.count(0) != length:
            return False
        records += filter(None, buckets)
    return all(_record_is_sound(data, at, count) for at in records)


def _record_is_sound(data: bytes, at: int, count: int) -> bool:
    number, length = _numbers(data, at, 2)
    return at > 0 and number < count and length > 0 and data[at + 8 + length - 1] == 0


def _numbers(data: bytes, at: int, count: int) -> tuple[int, ...]:
    return struct.unpack_from(f"<{count}I", data, at)
