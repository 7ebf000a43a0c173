"""All that differs between the editors: where they draw, and which keys they take."""

from dataclasses import dataclass

SPAN_TYPE = "Material"


@dataclass(frozen=True)
class Controls:
    """`text` and `label` are CSS selectors. `place` is an attribute that tells labels apart.

    `type_keys` choose SPAN_TYPE for the next selection and, if `type_stays`, for all that follow.
    The next document takes `next_key` or, where there is none, a click on its `list_row`.
    """

    text: str
    label: str
    place: str
    type_keys: tuple[str, ...]
    type_stays: bool = True
    next_key: str = ""
    list_row: str = ""


CONTROLS = {
    "glossator": Controls(
        text="#sheet",
        label="[data-span]",
        place="data-span",
        next_key="Alt+ArrowRight",
        type_keys=("Shift+p", "m"),
    ),
    "doccano": Controls(
        text=".annotation-text",
        label="circle + text",
        place="x",
        next_key="ArrowRight",
        type_keys=("m",),
    ),
    "label-studio": Controls(
        text=".lsf-htx-richtext",
        label="[data-start]",
        place="data-start",
        type_keys=("m",),
        type_stays=False,
        # Its key for the next task is switched off while the editor is open.
        list_row=".lsf-table-row",
    ),
}
