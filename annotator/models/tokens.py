from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import post_save
from django.dispatch import receiver


class Token(models.Model):
    """A personal key to the API. Only its hash is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    used_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name


@receiver(post_save, sender=User)
def _end_with_the_password(instance: User, created: bool, **details: object) -> None:
    """Whoever knew the old password could have made a token, which would outlast it."""
    # Django holds a new password here until it is saved, and not one that it only hashes anew.
    if not created and getattr(instance, "_password", None) is not None:
        Token.objects.filter(user=instance).delete()
