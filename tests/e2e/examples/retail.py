"""A copy of the online-retail example, made as a user makes it."""

import subprocess
import sys

from tests.lakehouse import Lakehouse, weir

RULES = "rules/online_retail.yml"
HEADER = "Invoice,StockCode,Description,Quantity,InvoiceDate,Price,Customer ID,Country"


def new_project(tmp_path_factory):
    root = tmp_path_factory.mktemp("retail")
    said = weir("init", root, "--example", "online-retail")
    assert said.status == 0, said.err
    return Lakehouse(root)


def send_sample(lakehouse, *options):
    command = [sys.executable, lakehouse.root / "sample.py", *options]
    subprocess.run(command, check=True, capture_output=True)


def failing_gates(report, severity):
    return {
        (gate["model"], gate["name"]): gate["failing"]
        for gate in report["gates"]
        if gate["failing"] and gate["severity"] == severity
    }
