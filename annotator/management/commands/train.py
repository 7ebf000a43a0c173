import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.management.base import SiteCommand
from annotator.services import projects, training
from mlcore import console
from mlcore.presets import DEFAULT_PRESET, PRESETS


class Command(SiteCommand):
    help = "Train on a project's gold data, and make the new model the active one."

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

    def handle(self, *args: Any, **options: Any) -> None:
        project = projects.named(options["project"])
        if (encoder := options["encoder"]) is not None:
            # Workers run in another folder.
            is_folder = encoder and os.path.isdir(encoder)  # noqa: PTH112
            project.encoder = str(Path(encoder).resolve()) if is_folder else encoder
        with console.progress_bar("Starting") as progress:
            version = training.fit(project, options["preset"], progress)
        training.choose_encoder(project, project.encoder)
        training.register(version)
        manifest = version.manifest
        console.warn(manifest.notes)
        self.stdout.write(
            f"Version {version.number} is active, trained on {manifest.trained_on:,} documents."
        )
        if manifest.scores:
            self.stdout.write(
                f"Scores on the {manifest.held_out:,} held out, by a twin that never saw them:"
            )
            console.print_scores(manifest.scores)
