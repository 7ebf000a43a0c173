from typing import TypeVar

from django.db import models

Row = TypeVar("Row", bound=models.Model)
PRESENT = models.Q(removed_at=None)


class Present(models.Manager[Row]):
    """Leaves out what was deleted, and may still be restored."""

    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(PRESENT)
