"""The Databricks CLI is not at hand, so targets and variables are resolved here."""

import re

import yaml
from databricks.bundles.jobs import Job

GIVEN = {"credential": "lake", "launcher": "the-app", "service_principal": "the-pipeline"}


def deployed(bundle, target, **given):
    """The target's settings and its job, as `databricks bundle deploy --var` would have them."""
    root = yaml.safe_load((bundle / "databricks.yml").read_text())
    settings = {key: root[key] for key in ("workspace", "run_as")} | root["targets"][target]
    assert set(given) | set(settings.get("variables", ())) <= set(root["variables"])
    defaults = {name: v["default"] for name, v in root["variables"].items() if "default" in v}
    variables = defaults | settings.get("variables", {}) | given
    known = {f"var.{name}": value for name, value in variables.items()}
    known |= {"bundle.name": root["bundle"]["name"], "bundle.target": target}
    known["workspace.file_path"] = f"{root['workspace']['root_path']}/files"

    def resolve(value):
        if isinstance(value, dict):
            return {key: resolve(each) for key, each in value.items()}
        if isinstance(value, list):
            return [resolve(each) for each in value]
        if isinstance(value, str) and (whole := re.fullmatch(r"\$\{([\w.]+)\}", value)):
            return resolve(known[whole[1]])
        if isinstance(value, str):
            return re.sub(r"\$\{[\w.]+\}", lambda found: str(resolve(found[0])), value)
        return value

    (file,) = (file for pattern in root["include"] for file in bundle.glob(pattern))
    (job,) = yaml.safe_load(file.read_text())["resources"]["jobs"].values()
    return resolve(settings), Job.from_dict(resolve(job | {"run_as": settings["run_as"]}))
