"""A running server draws reports in a process of their own."""

import os
import re
import signal
import sys
from html import unescape
from pathlib import Path

import pytest

from tests.pubertyapp.running import DEMO_PASSWORD, Visitor, children_of, has_ended, serving, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def drawing_processes(server):
    """The web process's children."""
    return {pid for child in children_of(server.process.pid) for pid in children_of(child)}


def test_pictures_come_from_a_second_process_that_is_replaced_and_ends_with_the_server(installation):
    with serving("serve", "--data-dir", installation) as server:
        staff = Visitor(server.url)
        home = staff.submit("/login/", username="investigator", password=DEMO_PASSWORD)
        study = re.search(r"/studies/\d+/", home.url)[0]

        def picture_on(path):
            page = wait_until(lambda: (found := staff.get(study + path)).status == 200 and found)
            return staff.get(unescape(re.findall(r'<img src="(/studies/[^"]+)"', page.text)[0])).body

        for path in ("report/topics/agreement/", "progress/", "report/planner/"):
            assert b"<svg" in picture_on(path)
        assert b"<svg" in staff.get(f"{study}progress/flow.svg").body
        assert staff.get(f"{study}report/figures/none.svg").status == 404
        assert "filter was reset" in staff.get(f"{study}report/?stratum=none").text
        assert "drew instead" not in server.output
        (first,) = drawing_processes(server)
        assert "matplotlib" in Path(f"/proc/{first}/maps").read_text()

        drawn = picture_on("report/planner/")
        os.kill(first, signal.SIGKILL)
        assert picture_on("report/planner/") == drawn
        assert picture_on("report/planner/") == drawn
        assert server.output.count("drew instead") == 1
        (second,) = drawing_processes(server)
    assert server.process.returncode == 0
    wait_until(lambda: has_ended(second), 30)
