"""Who may do what, in which repository."""

from django.db import models


class Role(models.IntegerChoices):
    """Each includes those before it."""

    READER = 1
    CONTRIBUTOR = 2
    REVIEWER = 3
    ADMINISTRATOR = 4
