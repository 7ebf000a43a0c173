from django.urls import URLResolver, include, path
from django.urls.resolvers import RoutePattern


class _OnFirstUse(URLResolver):
    """For addresses with no names, which Django would import just to look for some."""

    def _populate(self) -> None:
        pass


urlpatterns = [
    # The API's imports would take a quarter of the time from a start to the first page.
    _OnFirstUse(RoutePattern("api/v1/"), "annotator.api.urls", app_name="api", namespace="api"),
    path("", include("annotator.views.api_urls")),
    path("", include("annotator.views.urls")),
]
handler500 = "webapp.failures.server_error"
