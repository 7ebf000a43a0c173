"""Whether a new version goes live by itself."""

from dataclasses import dataclass

from annotator.models import ModelVersion, Project
from annotator.services import held_out
from mlcore.evaluation.estimates import OVERALL


@dataclass(frozen=True)
class Verdict:
    """`against` is the id of the version that was live."""

    against: int | None
    goes_live: bool
    reason: str


def judge(version: ModelVersion) -> Verdict:
    project = Project.objects.select_related("active_model").get(pk=version.project_id)
    live = project.active_model
    now = held_out.HeldOut(project)
    # Even with no rival, so that its page finds them ready.
    results = now.results(version)
    if live is None:
        return Verdict(None, True, "It is the project's first.")
    if version.uploaded:
        return Verdict(
            live.pk, False, f"It came from a file, so it cannot be scored against {live}."
        )
    if live.uploaded:
        return Verdict(
            live.pk, True, f"It replaced {live}, which came from a file and has no scores."
        )
    shared, differences = held_out.compare(results, now.results(live))
    overall = differences[OVERALL]
    if overall.interval is None:
        reason = f"It shares too few held-out documents with {live} to tell them apart."
        return Verdict(live.pk, True, reason)
    finding = "worse than" if overall.is_worse else "better than"
    if not (overall.is_worse or overall.is_better):
        finding = "within noise of"
    low, high = (f"{100 * end:+.1f}" for end in overall.interval)
    return Verdict(
        live.pk,
        not overall.is_worse,
        f"It is {finding} {live} on the {shared:,} documents that both held out: "
        f"F1 {100 * overall.new.f1:.1f} against {100 * overall.old.f1:.1f} "
        f"(95% interval of the difference: {low} to {high}).",
    )


def announcement(version: ModelVersion) -> str:
    outcome = "did not go live" if version.held_back else "went live"
    return f"Version {version.number} {outcome}. {version.verdict}"
