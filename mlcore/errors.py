"""The failures that a user can put right."""


class UserError(Exception):
    """A failure whose message is one line, fit to show: it names the cause and the remedy."""
