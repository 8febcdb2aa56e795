import subprocess
import sys

_WRAPPED_BY_A_LIBRARY = """
import signal, sys
from lakeweir.cli import main
from lakeweir.cli.session import Session

def struck(_):
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        pass
    raise RuntimeError("Error building a validator")

signal.signal(signal.SIGINT, signal.default_int_handler)
Session.loaded = property(struck)
sys.argv = ["weir", "check"]
main()
"""


def test_an_error_that_a_library_makes_of_ctrl_c_is_still_an_interruption(tmp_path):
    (tmp_path / "weir.yml").write_text("name: books")
    command = [sys.executable, "-c", _WRAPPED_BY_A_LIBRARY]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Interrupted. Nothing is lost.\n")
