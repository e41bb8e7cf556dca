"""A prepared query gives what the ORM gives for the same function."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from django.db import IntegrityError, connection, transaction
from django.db.models import F
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from questionnaire.models.response import Response
from studies import prepared
from studies.models import Participant, Study, Visit
from tests import factories

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)
TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=20) | st.sampled_from(
    ["%s", "%(name)s", "' OR ''='", "?"]
)


def visits_of(code, since):
    visits = Visit.objects.filter(participant__code=code, closed_at__gte=since)
    return visits.select_related("participant__study")


def answering(pk, **values):
    return Response.objects.filter(pk=pk), values | {"version": F("version") + 1}


def named(name):
    return Study.objects.filter(name=name).values_list("name", flat=True)


def fields_of(visit):
    records = (visit, visit.participant, visit.participant.study)
    return [[getattr(each, field.attname) for field in each._meta.fields] for each in records]


def test_each_call_reads_its_own_rows_with_their_relations_in_one_query(site, django_assert_num_queries):
    for code in "ab":
        factories.make_visit(factories.make_child(site, code=code), closed_at=NOON)
    find = prepared.rows(visits_of)
    for code in "aba":
        with django_assert_num_queries(1):
            found = [fields_of(visit) for visit in find(code, since=NOON)]
        assert found == [fields_of(visits_of(code, NOON).get())]
    assert find("a", NOON + timedelta(microseconds=1)) == []


def test_none_matches_no_row_not_even_an_empty_one(visit):
    assert Visit.objects.filter(closed_at=None).exists()
    assert prepared.rows(lambda moment: Visit.objects.filter(closed_at=moment))(None) == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    answers=st.dictionaries(TEXTS, st.integers(-9, 9) | TEXTS, max_size=3),
    held_for=st.lists(TEXTS, max_size=2),
    language=TEXTS,
    beads_calibrated=st.none() | st.booleans(),
    received_at=st.datetimes(datetime(2000, 1, 1), datetime(2100, 1, 1), timezones=st.timezones()),
)
def test_an_update_stores_what_the_orm_stores(visit, **values):
    ours, theirs = (Response.objects.create(visit=visit) for _ in range(2))
    rows, changes = answering(theirs.pk, **values)
    rows.update(**changes)
    assert prepared.update(answering)(ours.pk, **values) == 1
    stored = Response.objects.values(*values, "version")
    assert stored.get(pk=ours.pk) == stored.get(pk=theirs.pk)
    assert prepared.update(answering)(uuid4(), **values) == 0


def test_a_failed_update_spoils_its_transaction_as_the_orm_does(site):
    first, _second = (factories.make_child(site, code=code) for code in "ab")
    recode = prepared.update(lambda pk, code: (Participant.objects.filter(pk=pk), {"code": code}))
    with transaction.atomic():
        with pytest.raises(IntegrityError):
            recode(first.pk, "b")
        assert transaction.get_rollback()


@pytest.mark.django_db(transaction=True)
def test_threads_share_a_query_and_never_its_values():
    names = [f"study {number}" for number in range(4)]
    Study.objects.bulk_create(Study(name=name) for name in names)
    find = prepared.rows(named)

    def found_by_a_thread(name):
        try:
            return {each for _ in range(100) for each in find(name)}
        finally:
            connection.close()

    with ThreadPoolExecutor(len(names)) as threads:
        assert list(threads.map(found_by_a_thread, names)) == [{name} for name in names]
