from typing import Any

from django.db import migrations

# Words come already cut and folded, with a space on either side of each.
_CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE annotator_words USING fts5"
        "(project, words, content='', columnsize=0, tokenize=\"ascii tokenchars '_'\")"
    ],
    "postgresql": [
        "CREATE TABLE annotator_words (rowid bigint NOT NULL, project text, words text)",
        "CREATE INDEX words_in_order ON annotator_words (project, rowid)",
        "CREATE INDEX words_by_word ON annotator_words USING gin (string_to_array(words, ' '))",
    ],
}


def create(apps: Any, editor: Any) -> None:
    for statement in _CREATE[editor.connection.vendor]:
        editor.execute(statement)


def drop(apps: Any, editor: Any) -> None:
    editor.execute("DROP TABLE annotator_words")


class Migration(migrations.Migration):
    dependencies = [("annotator", "0008_teams")]
    operations = [migrations.RunPython(create, drop)]
