"""The wheel, installed by itself and used from outside the checkout."""

import json
import os
import subprocess
import sys
import venv
from decimal import Decimal
from pathlib import Path

import pytest

from lakeweir.cloud.deploy.package.build import build_package
from lakeweir.project.layout import Layout
from lakeweir.project.load import load_project
from lakeweir.project.scaffold.create import EXAMPLES
from tests import lakehouse
from tests.integration.packaging.packaged import RULES, files_in

CHECKOUT = Path(__file__).parents[3]


def test_an_installed_wheel_starts_runs_and_packages_a_project(tmp_path):
    def call(*command):
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, CHECKOUT)
    (wheel,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env")
    python, weir = tmp_path / "env/bin/python", tmp_path / "env/bin/weir"
    call(
        sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-deps", wheel
    )
    # Tests reach no registry, so third-party packages are borrowed. A path entry does not bring
    # along the link to the checkout, which is why only the wheel's own files can be found.
    (packages,) = (tmp_path / "env/lib").glob("python*/site-packages")
    (packages / "borrowed.pth").write_text(str(Path(pytest.__file__).parents[1]))
    assert call(python, "-c", "import lakeweir; print(lakeweir.__file__)").startswith(str(tmp_path))

    for example in EXAMPLES:
        call(weir, "init", example, "--example", example)
        lakehouse.weir("init", tmp_path / "checkout" / example, "--example", example)
        assert files_in(tmp_path / example) == files_in(tmp_path / "checkout" / example)

    call(weir, "init", "shop")
    shop = lakehouse.Lakehouse(tmp_path / "shop")
    shop.write("rules/till.yml", RULES)
    shop.drop("sale", "monday", "sale_id,amount\nA,1.50\nB,2.25\n")
    assert "Every delivered row is accounted for." in call(weir, "run", "--project", "shop")
    assert shop.value("select sum(amount) from silver.sale") == Decimal("3.75")

    # The same bytes as from the checkout, so the packaging tests hold for these too.
    built = json.loads(call(weir, "package", "--json", "--project", "shop"))
    expected = build_package(load_project(Layout(shop.root)), tmp_path / "expected")
    assert Path(built["functions"]).read_bytes() == expected.functions.read_bytes()
    assert files_in(Path(built["bundle"])) == files_in(expected.bundle)
