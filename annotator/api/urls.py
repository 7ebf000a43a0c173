from django.urls import path

from annotator.api import documents, training

urlpatterns = [
    path("projects/<int:project_id>/training/", training.train),
    path("documents/<int:document_id>/", documents.fetch),
    path("documents/<int:document_id>/suggestions/", documents.suggestions),
    path("documents/<int:document_id>/edits/", documents.edits),
    path("documents/<int:document_id>/finish/", documents.finish),
]
