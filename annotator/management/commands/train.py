import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.management.base import SiteCommand
from annotator.services import gating, projects, training, unchanged
from annotator.services.terms import type_names
from mlcore.cli import console
from mlcore.formats.sources import file_on_disk
from mlcore.formats.terms import read_typed_terms
from mlcore.recipes import systems
from mlcore.recipes.presets import DEFAULT_PRESET, PRESETS


class Command(SiteCommand):
    help = "Train on a project's gold data, and make the new version live unless it is worse."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", metavar="PROJECT")
        parser.add_argument(
            "--preset", choices=PRESETS, default=DEFAULT_PRESET, help=f"default: {DEFAULT_PRESET}"
        )
        parser.add_argument(
            "--encoder",
            metavar="NAME",
            help="a hub name or a folder, which the project then keeps; '' for the preset's own",
        )
        parser.add_argument("--force", action="store_true", help="train even on unchanged data")
        group = parser.add_argument_group("the papers' systems")
        for name, title, description, values in systems.choices():
            group.add_argument(f"--{name}", choices=values, help=f"{title}. {description}")
        group.add_argument(
            "--terms", metavar="FILE", type=Path, help="replaces the project's term list"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        project = projects.named(options["project"])
        advanced = systems.Advanced(**{one.name: options[one.name] for one in systems.choices()})
        encoder, path = options["encoder"], options["terms"]
        if encoder and os.path.isdir(encoder):  # noqa: PTH112
            encoder = str(Path(encoder).resolve())  # Workers run in another folder.
        types = type_names(project.schema)
        terms = read_typed_terms(file_on_disk(path, str(path)), types) if path else None
        preset = options["preset"]
        try:
            if not options["force"]:
                wanted = training.options_for(project, preset, advanced, encoder, terms)
                unchanged.refuse(project, wanted, read_gold=True)
        except unchanged.UnchangedError as error:
            self.stdout.write(f"{error} --force trains all the same.")
            return
        with console.progress_bar("Starting") as progress:
            version = training.fit(project, preset, advanced, progress, encoder, terms)
        training.keep_inputs(project, encoder, terms)
        training.register(version)
        manifest = version.manifest
        console.warn(manifest.notes)
        self.stdout.write(f"Trained on {manifest.trained_on:,} documents.")
        self.stdout.write(gating.announcement(version))
        if version.held_back:
            self.stdout.write(
                "The Models page compares the two, and can make it live all the same."
            )
        if manifest.scores:
            self.stdout.write(
                f"Scores on the {manifest.held_out:,} held out, by a twin that never saw them:"
            )
            console.print_scores(manifest.scores)
