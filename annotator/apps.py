from django.apps import AppConfig
from django.db.backends.signals import connection_created

from annotator.services import turns


class AnnotatorConfig(AppConfig):
    name = "annotator"

    def ready(self) -> None:
        connection_created.connect(turns.queue_transactions)
