"""The pages that go with the API."""

from django.urls import path, re_path

from annotator.views import api_pages, tokens

urlpatterns = [
    path("tokens/", tokens.listing, name="tokens"),
    path("tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke_token"),
    path("api/docs/", api_pages.docs, name="api_docs"),
    path("api/docs/<str:name>", api_pages.swagger_file, name="api_docs_file"),
    re_path(r"^api/", api_pages.unknown),
]
