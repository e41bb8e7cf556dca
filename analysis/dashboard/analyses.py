"""Find the analysis that a page needs, in the cache or by starting it."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone
from django_tasks import task

from analysis.dashboard import jobs
from analysis.dashboard.keys import key_of
from analysis.dashboard.reading import read_records
from analysis.dashboard.settings import options_of
from analysis.dashboard.snapshots import read_snapshot, take_snapshot
from analysis.models import Analysis, FrozenReport
from analysis.options import Options
from analysis.report.facts import StudyFacts
from analysis.results import Results, analyse
from studies.models import Site, Study, Visit

MOST_VISITS_IN_A_REQUEST = 2000
# Outdated analyses stay a while for the pages that are still open on them.
_KEPT_PER_KEY = 3
_KEPT_FOR = timedelta(days=1)
_SHARE_OF_READING = 0.3


def live_analysis(study: Study, sites: Sequence[Site], pinned: int | None = None) -> Analysis:
    """The analysis of these sites as they are now, or the one with the id `pinned` while it lasts.

    One that is still under way is joined, even if the study has changed since it began. Otherwise the
    page of a study that tablets are writing to would never come.
    """
    options, site_ids = options_of(study).to_dict(), sorted(site.pk for site in sites)
    key = key_of(site_ids, options)
    alike = _live(study.pk).filter(key=key)
    found = alike.filter(pk=pinned).first() if pinned else _usable(alike, study)
    if found is None and pinned:
        raise jobs.Discarded
    if found is None:
        with jobs.turn(study.pk):
            found = _usable(alike, study) or Analysis.objects.create(
                study=study, key=key, site_ids=site_ids, options=options, revision=study.revision
            )
            _prune(study, alike)
    return _finished(found)


def frozen_analysis(report: FrozenReport) -> Analysis:
    """What the report found. It is computed once, and again only after an erasure."""
    own = Analysis.objects.filter(frozen=report).defer("content")
    found = own.first()
    if found is None:
        with jobs.turn(report.study_id):
            if not FrozenReport.objects.filter(pk=report.pk).exists():
                raise jobs.Discarded
            site_ids = sorted(report.sites.values_list("pk", flat=True))
            found = own.first() or Analysis.objects.create(
                study_id=report.study_id, frozen=report, site_ids=site_ids, options=report.options
            )
    return _finished(found)


def latest_before(analysis: Analysis) -> Analysis | None:
    """Older figures of the same sites, to read while new ones are computed."""
    return _live(analysis.study_id).filter(key=analysis.key, state=Analysis.State.DONE).first()


def findings_of(analysis: Analysis) -> tuple[Results, StudyFacts]:
    return findings_in(jobs.content_of(analysis))


def findings_in(content: bytes) -> tuple[Results, StudyFacts]:
    stored = json.loads(zlib.decompress(content))
    return Results.from_dict(stored["results"]), StudyFacts.from_dict(stored["facts"])


@task()
def compute(analysis_id: int) -> None:
    jobs.perform(Analysis, analysis_id, _computed)


def _computed(run: jobs.Run[Analysis]) -> dict[str, Any]:
    job = run.job
    if job.frozen_id is None:
        reading = read_records(job.study_id, job.site_ids)
    else:
        if untaken := FrozenReport.objects.filter(pk=job.frozen_id, taken_at=None).first():
            take_snapshot(run, untaken)
        reading = read_snapshot(job.frozen_id)

    def reached(share: float) -> None:
        run.reached(_SHARE_OF_READING + (1 - _SHARE_OF_READING) * share)

    reached(0)
    results = analyse(reading.table, Options.from_dict(job.options), reached)
    facts = replace(reading.facts, software_version=settings.PRODUCT_VERSION)
    content = json.dumps({"results": results.to_dict(), "facts": facts.to_dict()})
    return {
        "content": zlib.compress(content.encode(), 1),
        "revision": reading.revision,
        "as_of": reading.at,
        "visits": len(reading.table.visits),
    }


def _finished(analysis: Analysis) -> Analysis:
    def is_small() -> bool:
        visits = Visit.objects.filter(participant__site__in=analysis.site_ids)
        return visits.count() <= MOST_VISITS_IN_A_REQUEST

    return jobs.see_through(analysis, compute, here=is_small)


def _live(study_id: int) -> QuerySet[Analysis]:
    return Analysis.objects.filter(study=study_id, frozen=None).defer("content").order_by("-pk")


def _usable(alike: QuerySet[Analysis], study: Study) -> Analysis | None:
    newest = alike.first()
    is_outdated = newest and newest.state == Analysis.State.DONE and newest.revision < study.revision
    return None if is_outdated else newest


def _prune(study: Study, alike: QuerySet[Analysis]) -> None:
    surplus = list(alike.values_list("pk", flat=True)[_KEPT_PER_KEY:])
    old = _live(study.pk).filter(revision__lt=study.revision, heard_at__lt=timezone.now() - _KEPT_FOR)
    (old | _live(study.pk).filter(pk__in=surplus)).delete()
