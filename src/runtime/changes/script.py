"""Runs a script as Python would, under an overlay."""

import os
import runpy
import sys

from .overlay import install


def main() -> None:
    overlay, script = sys.argv[3:]
    install(overlay)
    sys.argv = [script]
    sys.path.insert(0, os.path.dirname(script))
    runpy.run_path(script, run_name="__main__")
