"""Rows made ready for the database ahead of their transaction.

`bulk_create` builds its SQL inside the transaction, which for a national study would hold SQLite's
one write lock for longer than a tablet waits.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction

from studies.errors import Conflict

LateValues = Callable[[Any], tuple[Any, ...]]
_STAGE = "staged"


class Inserts:
    """New rows of one model. `late` names the keys, which are known only when all rows are there."""

    def __init__(self, model: type[models.Model], *late: str) -> None:
        self._database = connections[DEFAULT_DB_ALIAS]
        quote = self._database.ops.quote_name
        self._table = quote(model._meta.db_table)
        self._late = late
        self._fields = {
            field.attname: field
            for field in model._meta.concrete_fields
            if field is not model._meta.auto_field and field.attname not in late
        }
        self._columns = ", ".join(map(quote, [*(str(each.column) for each in self._fields.values()), *late]))
        self._key = next((field for field in self._fields.values() if field.primary_key), None)
        self._defaults = {
            name: self._prepared(name, field.get_default()) for name, field in self._fields.items()
        }
        self._rows: list[tuple[Any, tuple[Any, ...]]] = []

    @property
    def owners(self) -> list[Any]:
        return [owner for owner, _ in self._rows]

    def add(self, owner: Any, values: Mapping[str, Any]) -> None:
        row = self._defaults | {name: self._prepared(name, value) for name, value in values.items()}
        if self._key:
            row[self._key.attname] = self._prepared(self._key.attname, self._key.get_default())
        self._rows.append((owner, tuple(row.values())))

    def run(self, late_values: LateValues) -> None:
        """`late_values` gives the late columns for a row's owner."""
        self._insert_into(self._table, late_values)

    def stage(self, late_values: LateValues, name: str) -> str:
        """Put the rows into a new table of that name, and return the statement that stores them."""
        with self._database.cursor() as cursor:
            cursor.execute(f"CREATE TABLE {name} ({self._columns})")
        self._insert_into(name, late_values)
        return f"INSERT INTO {self._table} ({self._columns}) SELECT * FROM {name}"

    def _insert_into(self, table: str, late_values: LateValues) -> None:
        rows = [row + late_values(owner) for owner, row in self._rows]
        with self._database.cursor() as cursor:
            if self._database.vendor == "postgresql":
                statement = f"COPY {table} ({self._columns}) FROM STDIN"
                with self._database.wrap_database_errors, cursor.copy(statement) as copy:
                    for row in rows:
                        copy.write_row(row)
            else:
                places = ", ".join(["%s"] * (len(self._fields) + len(self._late)))
                cursor.executemany(f"INSERT INTO {table} ({self._columns}) VALUES ({places})", rows)

    def _prepared(self, name: str, value: Any) -> Any:
        return self._fields[name].get_db_prep_save(value, self._database)


def reserve_ids(model: type[models.Model], count: int) -> Sequence[int]:
    """Ids that no other row will get, so that new rows can name each other before any is stored."""
    table = model._meta.db_table
    if not count:
        return []
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)", [table, count]
            )
            return [pk for (pk,) in cursor.fetchall()]
        cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        last = cursor.fetchone()[0] or 0
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
        cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last + count])
        return range(last + 1, last + count + 1)


@contextmanager
def staged(tables: Mapping[Inserts, LateValues]) -> Iterator[Callable[[], None]]:
    """Gives the function that stores these rows, in this order. Call it inside a transaction.

    SQLite gets the rows beforehand, in a database in memory, and then copies them with no Python between.
    """
    if connection.vendor != "sqlite" or connection.in_atomic_block:  # which has the lock already

        def insert() -> None:
            for inserts, late_values in tables.items():
                inserts.run(late_values)

        yield insert
        return
    with connection.cursor() as cursor:
        cursor.execute(f"ATTACH ':memory:' AS {_STAGE}")
        try:
            statements = [
                inserts.stage(late_values, f"{_STAGE}.rows_{number}")
                for number, (inserts, late_values) in enumerate(tables.items())
            ]

            def copy() -> None:
                for statement in statements:
                    cursor.execute(statement)

            yield copy
        finally:
            cursor.execute(f"DETACH {_STAGE}")


class Updates:
    """Changes to audited rows, each of which must still be at the version that was read."""

    def __init__(self) -> None:
        self._database = connections[DEFAULT_DB_ALIAS]
        self._rows: dict[tuple[str, tuple[str, ...]], list[tuple[Any, ...]]] = {}

    def add(self, model: type[models.Model], pk: Any, version: int, values: Mapping[str, Any]) -> None:
        fields: list[Any] = [*map(model._meta.get_field, values), model._meta.pk]
        pairs = zip(fields, [*values.values(), pk], strict=True)
        row = (*(field.get_db_prep_save(value, self._database) for field, value in pairs), version)
        self._rows.setdefault((model._meta.db_table, tuple(each.column for each in fields[:-1])), []).append(
            row
        )

    def run(self) -> None:
        quote = self._database.ops.quote_name
        for (table, columns), rows in self._rows.items():
            settings = "".join(f"{quote(column)} = %s, " for column in columns)
            statement = (
                f"UPDATE {quote(table)} SET {settings}version = version + 1 WHERE id = %s AND version = %s"
            )
            with self._database.cursor() as cursor:
                cursor.executemany(statement, rows)
                if cursor.rowcount != len(rows):
                    raise Conflict("A record changed while the import was being prepared.")
