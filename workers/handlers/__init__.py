"""What each kind of job does. Those over many documents write as they go; the rest at the end."""

from annotator.models import Job
from annotator.services.jobs import Handler
from workers.handlers import bulk, suggesting, teams, training, transfer

HANDLERS: dict[Job.Kind, Handler] = (
    suggesting.HANDLERS | transfer.HANDLERS | training.HANDLERS | bulk.HANDLERS | teams.HANDLERS
)
