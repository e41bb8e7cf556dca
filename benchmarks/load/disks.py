"""Two ways to leave a server without room, neither of which fills a real disk."""

import os
import resource
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.load.servers import Server

_MEGABYTES = 128


@contextmanager
def small_disk(folder: Path) -> Iterator[None]:
    """Mounts a file system in memory, which needs root."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={_MEGABYTES}m", "tmpfs", str(folder)]
    if subprocess.run(mount, check=False, timeout=30).returncode:
        raise SystemExit("--small-disk needs the right to mount. Without it, a file-size limit is used.")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", str(folder)], check=True, timeout=30)


def keep_postgresql_tables_on(folder: Path) -> None:
    """For the throw-away server of scripts/with_postgres. Its write-ahead log stays where it is."""
    import psycopg
    from psycopg.sql import SQL

    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as server:
        ((home,),) = server.execute("SHOW data_directory").fetchall()
        tables = folder / "tables"
        tables.mkdir()
        os.chown(tables, Path(home).stat().st_uid, -1)
        folder.parent.chmod(0o711)
        server.execute(SQL("CREATE TABLESPACE small LOCATION {}").format(str(tables)))
        server.execute("ALTER DATABASE postgres SET default_tablespace = small")


@contextmanager
def filled(folder: Path) -> Iterator[None]:
    """Takes all the room that is left on a `small_disk`."""
    if not folder.is_mount():
        raise ValueError(f"{folder} is not a small disk.")
    ballast = folder / "ballast"
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        for _ in range(_MEGABYTES * 16):
            file.write(bytes(2**16))
    try:
        yield
    finally:
        ballast.unlink()


@contextmanager
def size_limited(server: Server, most_bytes: int) -> Iterator[None]:
    """The server's writes fail beyond this place in any file."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)

    def limit(limits: tuple[int, int]) -> None:
        for process in server.processes():
            with suppress(ProcessLookupError):
                resource.prlimit(process, resource.RLIMIT_FSIZE, limits)

    limit((most_bytes, usual[1]))
    try:
        yield
    finally:
        limit(usual)
