"""The pages that go with the API."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
