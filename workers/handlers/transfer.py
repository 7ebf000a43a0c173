"""Previews, imports and exports."""

from annotator.models import Job
from annotator.services import jobs, transfers
from workers.handlers.results import with_result

HANDLERS: dict[Job.Kind, jobs.Handler] = {
    Job.Kind.PREVIEW: with_result(transfers.run_preview),
    Job.Kind.IMPORT: with_result(transfers.run_import),
    Job.Kind.EXPORT: with_result(transfers.run_export),
}
