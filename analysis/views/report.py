"""The report's pages, pictures and documents."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.safestring import mark_safe
from django.utils.text import slugify

from analysis.dashboard import aside, jobs, renderings
from analysis.dashboard.snapshots import erasure_notice
from analysis.models import Analysis, Job
from analysis.report.contents import Report
from analysis.report.drawing import CONTENT_TYPES, figure_bytes
from analysis.report.formats import FORMATS
from analysis.report.html import fragment
from analysis.views.menu import Link, grouped
from analysis.views.viewing import PIN, Viewing, report_view, with_query
from studies.access import Access, Action
from studies.models import Event
from studies.pages import study_page

_DOWNLOADS = {
    "pdf": ("PDF", "The whole report, with numbered tables and figures, methods and checklists."),
    "docx": ("Word", "The same, to edit into a manuscript."),
    "html": ("HTML", "The same as one file that opens in any browser, offline too."),
    "csv": ("CSV", "Every estimate as a row with its n and interval, for a spreadsheet, R or Stata."),
    "json": ("JSON", "The same rows, with the settings and the counts behind the pictures."),
}


@report_view(is_page=True)
def topic(request: HttpRequest, viewing: Viewing, topic: str = "overview") -> HttpResponse:
    context = frame(request, viewing, topic)
    title = next((each.title for each in context["topics"] if each.key == topic), None)
    if title is None:
        messages.info(request, "These children have no data for that page.")
        return redirect(viewing.topic_url("overview"))
    html = _part(viewing, {"page": viewing.topic_url(topic)}, _section_html, viewing, topic).decode()
    viewing.log(Event.Action.VIEWED_REPORT, title)
    return render(request, "analysis/topic.html", context | {"title": title, "section": mark_safe(html)})


@report_view(is_page=False)
def figure(request: HttpRequest, viewing: Viewing, figure: str, file_format: str) -> HttpResponse:
    wanted = {"figure": figure, "format": file_format, "filters": asdict(viewing.filters)}
    return picture(_part(viewing, wanted, _drawn, figure, file_format), file_format)


@report_view(is_page=True)
def downloads(request: HttpRequest, viewing: Viewing) -> HttpResponse:
    files = [(label, text, viewing.path("download", name)) for name, (label, text) in _DOWNLOADS.items()]
    context = frame(request, viewing, "downloads") | {"title": "Download", "files": files}
    return render(request, "analysis/downloads.html", context)


@report_view(is_page=False)
def download(request: HttpRequest, viewing: Viewing, file_format: str) -> HttpResponse:
    _contents(viewing)  # checks the filters before a job is started with them
    published = "published" in request.GET
    content = renderings.document(viewing.analysis, viewing.filters, file_format, published=published)
    viewing.log(Event.Action.EXPORTED, _DOWNLOADS[file_format][0])
    return attachment(viewing, content, FORMATS[file_format].content_type, file_format)


@study_page(Action.SEE_VALUES)
def job_state(request: HttpRequest, access: Access, analysis_id: int, rendering_id: int = 0) -> JsonResponse:
    """For the waiting page. `over` tells it to load itself again, which shows or restarts the job."""
    analysis = Analysis.objects.filter(study=access.study, pk=analysis_id).defer("content").first()
    job: Job | None = None
    if analysis and set(analysis.site_ids) <= {site.pk for site in access.sites(Action.SEE_VALUES)}:
        job = (
            analysis.renderings.filter(pk=rendering_id).defer("content").first() if rendering_id else analysis
        )
    if job is None:
        return JsonResponse({"state": "gone", "share": 0, "over": True})
    is_over = job.state not in (Job.State.WAITING, Job.State.RUNNING) or jobs.is_silent(job)
    return JsonResponse({"state": job.state, "share": job.share, "over": is_over})


def frame(request: HttpRequest, viewing: Viewing, current: str) -> dict[str, Any]:
    """The context of analysis/frame.html: the list of pages, the filters and the moment."""
    contents = _contents(viewing)
    topics = [Link(key, title, viewing.topic_url(key)) for key, title in contents["topics"]]
    return {
        "viewing": viewing,
        "current": current,
        "topics": topics,
        "menu": grouped(topics, current),
        "visits": contents["visits"],
        "strata": contents["strata"],
        "downloads_url": viewing.url("downloads"),
        "survey_url": viewing.url("survey"),
        "update_url": with_query(request, **{PIN: None}),
        "erasure_notice": viewing.frozen and erasure_notice(viewing.frozen),
    }


def picture(content: bytes, file_format: str) -> HttpResponse:
    return HttpResponse(content, content_type=CONTENT_TYPES[file_format])


def attachment(viewing: Viewing, content: bytes, content_type: str, extension: str) -> HttpResponse:
    name = slugify(str(viewing.frozen or viewing.access.study), allow_unicode=True)[:50] or "study"
    disposition = content_disposition_header(True, f"{name}-report-{viewing.as_of[:10]}.{extension}")
    return HttpResponse(content, content_type=content_type, headers={"Content-Disposition": disposition})


def _contents(viewing: Viewing) -> dict[str, Any]:
    return json.loads(_part(viewing, {"contents": asdict(viewing.filters)}, _listed))


def _part(viewing: Viewing, wanted: dict[str, Any], make: Callable[..., bytes], *arguments: Any) -> bytes:
    """What `make(report, *arguments)` gives, from the cache or from the drawing process."""

    def made() -> bytes:
        return aside.run(_from_report, jobs.content_of(viewing.analysis), viewing.filters, make, arguments)

    return renderings.kept(viewing.analysis, wanted, made)


def _from_report(
    content: bytes, filters: renderings.Filters, make: Callable[..., bytes], arguments: tuple[Any, ...]
) -> bytes:
    return make(renderings.report_in(content, filters), *arguments)


def _listed(report: Report) -> bytes:
    topics = [(each.key, each.title) for each in report.topics()]
    return json.dumps({"topics": topics, "visits": report.visits, "strata": report.strata}).encode()


def _section_html(report: Report, viewing: Viewing, key: str) -> bytes:
    def figure_url(figure: str, file_format: str) -> str:
        return viewing.url("figure", figure, file_format, pinned=True)

    return fragment(report.section(key), figure_url, viewing.topic_url).encode()


def _drawn(report: Report, figure: str, file_format: str) -> bytes:
    try:
        found = report.figure(figure)
    except KeyError:
        raise Http404 from None
    return figure_bytes(found, file_format)
