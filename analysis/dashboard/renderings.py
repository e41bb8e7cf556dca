"""Pages, pictures and documents, made once from an analysis and kept with it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from django_tasks import task
from django_tasks.base import Task

from analysis.dashboard import jobs
from analysis.dashboard.analyses import MOST_VISITS_IN_A_REQUEST, findings_in
from analysis.dashboard.keys import key_of
from analysis.models import Analysis, Rendering
from analysis.report.contents import Report
from analysis.report.formats import FORMATS

# Drawing a document's pictures holds the interpreter for seconds, which the tablets would feel.
MOST_VISITS_FOR_PICTURES_IN_A_REQUEST = 100
_WITHOUT_PICTURES = ("json", "csv")


@dataclass(frozen=True)
class Filters:
    """The part of the results that a page shows. An empty `visit` is the first."""

    visit: str = ""
    stratum: str = "all"


class NoSuchGroup(LookupError):
    """A filter names a visit or a stratum that these results lack. `name` says which filter."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


def report_of(analysis: Analysis, filters: Filters, *, published: bool = False) -> Report:
    return report_in(jobs.content_of(analysis), filters, published=published)


def report_in(content: bytes, filters: Filters, *, published: bool = False) -> Report:
    results, facts = findings_in(content)
    if filters.visit and filters.visit not in results.visits:
        raise NoSuchGroup("visit")
    if filters.stratum not in ("all", *(each.name for each in results.strata)):
        raise NoSuchGroup("stratum")
    return Report(results, facts, visit=filters.visit or None, stratum=filters.stratum, published=published)


def kept(analysis: Analysis, wanted: dict[str, Any], make: Callable[[], bytes]) -> bytes:
    """Something quick to make. `wanted` must hold all that it depends on, beside the analysis."""
    key = key_of(wanted)
    found = analysis.renderings.filter(key=key).values_list("content", flat=True).first()
    if found is not None:
        return bytes(found)
    content = make()
    _add(analysis, wanted, state=Rendering.State.DONE, content=content)
    return content


def awaited(analysis: Analysis, wanted: dict[str, Any], maker: Task, *, most_visits: int) -> bytes:
    """Something slow to make: by the task `maker`, and beyond `most_visits` in the worker."""
    job = analysis.renderings.filter(key=key_of(wanted)).defer("content").first() or _add(analysis, wanted)
    return jobs.content_of(jobs.see_through(job, maker, here=lambda: analysis.visits <= most_visits))


def document(analysis: Analysis, filters: Filters, file_format: str, *, published: bool) -> bytes:
    """`published` sets the published studies beside this one."""
    is_plain = file_format in _WITHOUT_PICTURES
    most_visits = MOST_VISITS_IN_A_REQUEST if is_plain else MOST_VISITS_FOR_PICTURES_IN_A_REQUEST
    wanted = {"document": file_format, "filters": asdict(filters), "published": published}
    return awaited(analysis, wanted, write_document, most_visits=most_visits)


def analysis_of(rendering: Rendering) -> Analysis:
    analysis = Analysis.objects.filter(pk=rendering.analysis_id).defer("content").first()
    if analysis is None:
        raise jobs.Discarded
    return analysis


@task()
def write_document(rendering_id: int) -> None:
    def written(run: jobs.Run[Rendering]) -> dict[str, Any]:
        wanted = run.job.wanted
        report = report_of(analysis_of(run.job), Filters(**wanted["filters"]), published=wanted["published"])
        return {"content": FORMATS[wanted["document"]].render(report)}

    jobs.perform(Rendering, rendering_id, written)


def _add(analysis: Analysis, wanted: dict[str, Any], **fields: Any) -> Rendering:
    with jobs.turn(analysis.study_id):
        if not Analysis.objects.filter(pk=analysis.pk).exists():
            raise jobs.Discarded
        renderings = Rendering.objects.defer("content")
        defaults = {"wanted": wanted, **fields}
        return renderings.get_or_create(analysis=analysis, key=key_of(wanted), defaults=defaults)[0]
