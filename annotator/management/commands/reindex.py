from typing import Any

from annotator.management.base import SiteCommand
from annotator.models import Project
from annotator.services import indexing
from mlcore.cli import console


class Command(SiteCommand):
    help = "Make the search index again from the texts and the annotations."

    def handle(self, *args: Any, **options: Any) -> None:
        indexing.start_again()
        for project in Project.objects.order_by("name"):
            with console.progress_bar(project.name) as progress:
                indexing.take_all(project, progress)
            self.stdout.write(f"Indexed {project}.")
