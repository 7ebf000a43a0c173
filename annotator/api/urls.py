from django.urls import include, path

from annotator.api import documents, reviews, training

document_patterns = [
    path("", documents.fetch),
    path("suggestions/", documents.suggestions),
    path("edits/", documents.edits),
    path("finish/", documents.finish),
    path("skip/", documents.skip),
    path("comments/", documents.ask),
    path("resolve/", documents.resolve),
    path("review/", reviews.fetch),
    path("review/edits/", reviews.edits),
    path("review/finish/", reviews.approve),
    path("review/comments/", reviews.comment),
    path("review/send-back/", reviews.send_back),
]

urlpatterns = [
    path("projects/<int:project_id>/training/", training.train),
    path("documents/<int:document_id>/", include(document_patterns)),
]
