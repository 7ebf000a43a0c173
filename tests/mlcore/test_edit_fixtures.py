"""The cases that tests/editor/fixtures.test.js also runs through the editor's rules."""

import json
from pathlib import Path

import msgspec
import pytest

from mlcore.edits import ConflictError, Entry, InvalidEditError, Operation, apply_operations

FIXTURES = json.loads((Path(__file__).parent.parent / "fixtures/edits.json").read_bytes())


def by_id(entries):
    return {entry.id: entry for entry in msgspec.convert(entries, list[Entry])}


@pytest.mark.parametrize("case", FIXTURES["cases"], ids=lambda case: case["name"])
def test_the_server_follows_the_shared_edit_rules(case):
    operations = msgspec.convert(case["operations"], list[Operation])
    arguments = by_id(case["entries"]), operations, len(FIXTURES["text"])
    if "result" in case:
        assert apply_operations(*arguments) == by_id(case["result"])
    elif "conflicts" in case:
        with pytest.raises(ConflictError) as raised:
            apply_operations(*arguments)
        assert raised.value.ids == case["conflicts"]
    else:
        with pytest.raises(InvalidEditError):
            apply_operations(*arguments)
