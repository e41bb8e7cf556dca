"""Queries that are built once, for the few that every call of a tablet runs.

Django takes several times as long to build a small query as the database takes to run it. A function
under `@rows` or `@update` runs once, with a placeholder for each of its arguments, and later calls fill
their values into the SQL of that run. So it passes its arguments to the ORM without looking at them,
and takes whatever changes, such as the time, as an argument.

This leans on Django's compiler, which is not public. tests/studies/test_prepared.py holds it to the ORM.
"""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from datetime import datetime
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.models import DateTimeField, Expression, Field, JSONField, QuerySet, UUIDField
from django.db.models.sql import UpdateQuery

Change = tuple[QuerySet[Any], Mapping[str, Any]]  # the rows, and the values to set
_Arguments = ParamSpec("_Arguments")
_Row = TypeVar("_Row")
_Values = Mapping[int | str, Any]  # arguments, by place or by keyword
_ADAPTERS: dict[type, "Field[Any, Any]"] = {
    datetime: DateTimeField(),
    UUID: UUIDField(),
    dict: JSONField(),
    list: JSONField(),
}


class _Slot(Expression):
    def __init__(self, name: int | str) -> None:
        super().__init__(output_field=Field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        return "%s", [self]


def rows(build: Callable[_Arguments, QuerySet[Any, _Row]]) -> Callable[_Arguments, list[_Row]]:
    """Make a function that returns a queryset return its rows. None equals nothing, as in SQL."""

    @cache
    def compiled(*names: int | str) -> tuple[Any, Any, str, Sequence[Any]]:
        queryset = _with_slots(build, names)
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        return queryset, compiler, *compiler.as_sql()

    @wraps(build)
    def run(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> list[_Row]:
        values, database = _named(args, kwargs), connections[DEFAULT_DB_ALIAS]
        queryset, compiler, sql, parameters = compiled(*values)
        queryset, compiler = queryset.all(), copy(compiler)
        compiler.connection = database  # each thread has its own
        compiler.as_sql = lambda: (sql, _filled(parameters, values, database))
        queryset.query.get_compiler = lambda using: compiler
        return list(queryset)

    return run


def update(build: Callable[_Arguments, Change]) -> Callable[_Arguments, int]:
    """Make a function that returns a `Change` carry it out, and return the number of rows."""

    @cache
    def compiled(*names: int | str) -> tuple[str, Sequence[Any]]:
        queryset, values = _with_slots(build, names)
        query = queryset.query.chain(UpdateQuery)
        query.add_update_values(values)
        return query.get_compiler(DEFAULT_DB_ALIAS).as_sql()

    @wraps(build)
    def run(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> int:
        values, database = _named(args, kwargs), connections[DEFAULT_DB_ALIAS]
        sql, parameters = compiled(*values)
        with transaction.mark_for_rollback_on_error(), database.cursor() as cursor:
            cursor.execute(sql, _filled(parameters, values, database))
            return cursor.rowcount

    return run


def _named(args: Sequence[Any], kwargs: Mapping[Any, Any]) -> _Values:
    return {**dict(enumerate(args)), **kwargs}


def _with_slots(build: Callable[..., Any], names: Sequence[int | str]) -> Any:
    by_place = [_Slot(name) for name in names if isinstance(name, int)]
    return build(*by_place, **{name: _Slot(name) for name in names if isinstance(name, str)})


def _filled(parameters: Sequence[Any], values: _Values, database: Any) -> list[Any]:
    return [_adapted(values[each.name], database) if isinstance(each, _Slot) else each for each in parameters]


def _adapted(value: Any, database: Any) -> Any:
    for kind, field in _ADAPTERS.items():
        if isinstance(value, kind):
            return field.get_db_prep_value(value, database)
    return value
