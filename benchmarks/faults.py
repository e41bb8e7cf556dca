"""Break a running server while tablets answer, and check that nothing is lost, doubled or partial.

Run `python -m benchmarks.faults` from the checkout, on Linux. Put `python scripts/with_postgres` before it
for PostgreSQL. It exits with 1 if it finds a fault. docs/reliability.md describes the checks.
"""

import argparse
import os
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

from benchmarks.load import disks, scratch
from benchmarks.load.servers import Server

KINDS = ("lost", "doubled", "partial", "unclear")


def run(folder: Path, is_quick: bool, small_disk: Path | None = None) -> bool:
    from benchmarks.load import cohort
    from benchmarks.load.strikes import Outcome, Strikes

    children, times = (24, 1) if is_quick else (300, 10)
    study, is_sound = cohort.make_study(), True
    print(f"{scratch.described()}\n")
    columns = ["fault", "struck", "questionnaires", "failed calls", *KINDS, "staff saw"]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    with Server.of_pubertyapp(folder) as server:
        strikes = Strikes(server, study, children, times, is_quick, small_disk)
        outages = [strikes.fill_disk]
        if "DATABASE_URL" in os.environ:
            outages = [strikes.restart_postgresql, *(outages if small_disk else [])]
        for strike in (strikes.kill_server, strikes.drop_replies, *outages, strikes.kill_worker):
            outcome = Outcome()
            strike(outcome)
            cells = [strike.__name__.replace("_", " "), outcome.struck, children, outcome.failed_calls]
            cells += [*(outcome.faults[kind] for kind in KINDS), "; ".join(sorted(outcome.staff_saw))]
            print(f"| {' | '.join(map(str, cells))} |", flush=True)
            is_sound &= not outcome.faults.total()
    return is_sound


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="each fault once, over 96 questionnaires")
    parser.add_argument("--small-disk", action="store_true", help="keep the tables on a tmpfs, and fill that")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        disk = Path(temporary, "disk") if options.small_disk else None
        with disks.small_disk(disk) if disk else nullcontext():
            if disk and "POSTGRES_CTL" in os.environ:
                disks.keep_postgresql_tables_on(disk)
                scratch.install(Path(temporary, "data"))
            else:
                scratch.install(disk or Path(temporary, "data"))
            sys.exit(0 if run(Path(temporary), options.quick, disk) else 1)


if __name__ == "__main__":
    main()
