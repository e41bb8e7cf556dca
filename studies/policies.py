"""Whether a record's state allows a step. `access` says who may take it."""

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from studies import prepared
from studies.errors import Refused
from studies.models import Consent, Participant, Step, Study, Visit


def steps_of(study: Study) -> list[Step]:
    """The steps that this study's visits have, in their order."""
    included = {Step.QUESTIONNAIRE: True, Step.EXAM: study.has_exam, Step.SAMPLES: study.has_samples}
    return [step for step in Step if included[step]]


def obstacle(participant: Participant, step: Step) -> str:
    """Why this step cannot open for the child, or "" if it can. Prefetch `consents` for lists."""
    agrees = {consent.giver: getattr(consent, step) for consent in participant.consents.all()}
    return _obstacle(participant.withdrawn_at is not None, agrees)


def _obstacle(has_left: bool, agrees: Mapping[str, bool]) -> str:
    if has_left:
        return _("This child has withdrawn from the study.")
    if Consent.Giver.GUARDIAN not in agrees:
        return _("The guardian's consent has not been recorded.")
    if Consent.Giver.CHILD not in agrees:
        return _("The child's assent has not been recorded.")
    if not agrees[Consent.Giver.GUARDIAN]:
        return _("The guardian did not consent to this step.")
    if not agrees[Consent.Giver.CHILD]:
        return _("The child did not assent to this step.")
    return ""


def require_consent(participant: Participant, step: Step) -> None:
    """Refuse unless guardian and child agree to the step now. It reads afresh, for use inside a write."""
    found = _consents(participant.pk)
    agrees = {each["consents__giver"]: each[f"consents__{step}"] for each in found}
    if why_not := _obstacle(not found, agrees):
        raise Refused(why_not)


@prepared.rows
def _consents(participant_id: int) -> QuerySet[Participant, Any]:
    """No row for a child who has withdrawn or been erased, and an empty one if nothing is recorded."""
    taking_part = Participant.objects.filter(pk=participant_id, withdrawn_at=None)
    return taking_part.values("consents__giver", *(f"consents__{step}" for step in Step.values))


def mark_done(visit: Visit, step: Step) -> None:
    """Tick a step off on the worklist. A refusal or a stop is "done" too, as it would otherwise tell."""
    _stamp(f"{step}_done_at")(visit.pk, timezone.now())


def mark_started(visit: Visit) -> None:
    """Show on the worklist that the child has opened the questionnaire."""
    _stamp("questionnaire_started_at")(visit.pk, timezone.now())


@cache
def _stamp(moment: str) -> Callable[[int, datetime], int]:
    """Only the first time counts."""
    return prepared.update(lambda pk, now: (Visit.objects.filter(pk=pk, **{moment: None}), {moment: now}))
