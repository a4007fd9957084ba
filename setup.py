"""Refuse a platform that cannot work, before pip downloads anything. All else is in pyproject.toml."""

import platform
import sys

if sys.platform == "darwin" and platform.machine() == "x86_64":
    sys.exit(
        "Wordstill needs torch 2.6 or later, which has no build for Intel Macs. "
        "On Apple silicon, use a Python built for arm64. Otherwise use Linux, as in a container."
    )
if sys.maxsize < 2**32:
    sys.exit("Wordstill needs torch, which has no build for a 32-bit Python. Use a 64-bit one.")

from setuptools import setup

setup()
