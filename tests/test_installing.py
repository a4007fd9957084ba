"""What pip and make say where Wordstill cannot work."""

import platform
import re
import runpy
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from support import ROOT


def test_the_guides_url_has_the_host_without_which_pip_23_refuses_it():
    (url,) = re.findall(r"@ (git\+[^']+)'", (ROOT / "docs/guides/installing.md").read_text())
    assert urlsplit(url).netloc == "localhost"


def test_an_intel_mac_is_refused_at_once(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(platform, "machine", lambda: "x86_64")
    with pytest.raises(SystemExit, match="Intel Macs"):
        runpy.run_path(ROOT / "setup.py")


@pytest.mark.parametrize(
    ("present", "said"), [([], "make needs Python 3.11"), (["python3.12"], "python3.12 -m venv")]
)
def test_make_picks_a_suitable_python_or_says_so(tmp_path, write, present, said):
    write("bin/python3", "#!/bin/sh\nexit 1\n").chmod(0o755)
    for name in present:
        write(f"bin/{name}", "#!/bin/sh\n").chmod(0o755)
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    options = {"cwd": tmp_path, "env": {"PATH": str(tmp_path / "bin")}, "capture_output": True, "text": True}
    done = subprocess.run([shutil.which("make"), "test"], **options)
    assert said in done.stdout + done.stderr
