"""The Django project: settings, URLs, the web entry point and the `glossator` command."""
