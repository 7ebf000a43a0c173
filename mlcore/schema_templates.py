"""Schemas to start a project from: those of the two shared tasks."""

from dataclasses import dataclass

from mlcore.schema import Ends, RelationType, Schema, SpanType


@dataclass(frozen=True)
class Template:
    title: str
    description: str
    schema: Schema


_KEYPHRASES = ("Material", "Process", "Task")
_SAME_TYPE = tuple(Ends(sources=(name,), targets=(name,)) for name in _KEYPHRASES)
_TASK_7_RELATIONS = ("USAGE", "RESULT", "MODEL-FEATURE", "PART_WHOLE", "TOPIC", "COMPARE")

TEMPLATES = {
    "scienceie": Template(
        "Keyphrases (ScienceIE, SemEval-2017 Task 10)",
        "Material, Process and Task, linked by Hyponym-of and Synonym-of.",
        Schema(
            spans=tuple(SpanType(name=name) for name in _KEYPHRASES),
            relations=(
                RelationType(name="Hyponym-of", short="is-a", transitive=True, allowed=_SAME_TYPE),
                RelationType(
                    name="Synonym-of",
                    short="same-as",
                    symmetric=True,
                    transitive=True,
                    allowed=_SAME_TYPE,
                ),
            ),
        ),
    ),
    "semeval2018-task7": Template(
        "Relations in abstracts (SemEval-2018 Task 7)",
        "Entities linked by Usage, Result, Model-feature, Part-whole, Topic and Compare.",
        Schema(
            spans=(SpanType(name="Entity"),),
            relations=tuple(
                RelationType(name=name, symmetric=name == "COMPARE") for name in _TASK_7_RELATIONS
            ),
        ),
    ),
}
