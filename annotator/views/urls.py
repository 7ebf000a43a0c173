from django.contrib.auth.views import LogoutView
from django.urls import include, path

from annotator.views import (
    accounts,
    documents,
    doubts,
    jobs,
    members,
    projects,
    schema,
    training,
    transfer,
    versions,
)

project_patterns = [
    path("", documents.listing, name="documents"),
    path("next/", documents.next_to_do, name="next_to_do"),
    path("documents/<int:document_id>/", documents.editor, name="editor"),
    path("schema/", schema.overview, name="schema"),
    path("schema/template/", schema.add_template, name="schema_template"),
    path("schema/terms/", schema.term_list, name="schema_terms"),
    path("schema/<slug:section>/", schema.edit_type, name="schema_type"),
    path("members/", members.listing, name="members"),
    path("members/<int:user_id>/", members.change, name="member"),
    path("import/", transfer.import_page, name="import"),
    path("import/<int:job_id>/", transfer.preview_page, name="import_preview"),
    path("export/", transfer.export_page, name="export"),
    path("export/<int:job_id>/", transfer.download, name="download"),
    path("models/", training.models_page, name="models"),
    path("models/progress/", training.progress, name="models_progress"),
    path("models/loop/", training.save_loop, name="models_loop"),
    path("models/preannotate/", training.preannotate, name="preannotate"),
    path("models/load/", training.load, name="models_load"),
    path("models/mistakes/", doubts.listing, name="models_doubts"),
    path("models/mistakes/<int:doubt_id>/", doubts.dismiss, name="dismiss_doubt"),
    path("models/<int:number>/", versions.version_page, name="models_version"),
    path("models/<int:number>/errors/", versions.errors_page, name="models_errors"),
    path("models/<int:number>/download/", versions.download, name="download_model"),
    path("models/<int:number>/activate/", training.activate, name="activate"),
    path("jobs/<int:job_id>/cancel/", jobs.cancel, name="cancel_job"),
    path("jobs/<int:job_id>/list/", transfer.listing, name="job_listing"),
    path("settings/", projects.settings, name="settings"),
]

urlpatterns = [
    path("", projects.listing, name="projects"),
    path("setup/<slug:token>/", accounts.setup, name="setup"),
    path("login/", accounts.Login.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("password/", accounts.ChangePassword.as_view(), name="password"),
    path("projects/new/", projects.create, name="new_project"),
    path("projects/demo/", projects.open_demo, name="demo"),
    path("projects/<int:project_id>/", include(project_patterns)),
]
