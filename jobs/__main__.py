"""Runs the pipeline, in the process that `start` prepares."""

import logging
import sys
from pathlib import Path

from lakeweir.app.job import main

from .sign_in import borrow

borrow()
logging.basicConfig(stream=sys.stdout, format="%(message)s", force=True)
logging.getLogger("lakeweir").setLevel(logging.INFO)
main(Path(__file__).with_name("project"))
