from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("annotator.api.urls")),
    path("", include("annotator.views.api_urls")),
    path("", include("annotator.views.urls")),
]
handler500 = "webapp.failures.server_error"
