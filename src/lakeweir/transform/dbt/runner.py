"""Runs dbt in this process. dbt is imported only when needed, since that takes seconds."""

import copy
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from lakeweir.core.errors import ConfigError, Problem, ServiceError
from lakeweir.core.ports import Warehouse
from lakeweir.core.records import digest
from lakeweir.project.meta import GateResult
from lakeweir.transform.catalog.tracing import UntraceableError
from lakeweir.transform.dbt.generate import STAND_IN, is_generated
from lakeweir.transform.graph import Node
from lakeweir.transform.results import Built, Step, StepStatus

_PROFILE = "lakeweir"
_SETTINGS_READ = ("meta", "unique_key", "incremental_strategy", "delimiter")
# Seconds. Threads that work in Arrow need the interpreter often, and only for a moment.
_SWITCH_INTERVAL = 0.0001


class Dbt:
    def __init__(self, project: Path, work: Path, target: Mapping[str, object]) -> None:
        self.project = project
        self._work = work
        self._target = target
        self._manifest: Any = None

    def has_own_files(self) -> bool:
        files = self._files().items()
        return any(name != "dbt_project.yml" and not is_generated(name, f) for name, f in files)

    def version(self) -> str:
        """Return a digest of the files and versions that `parse` depends on, but no env vars."""
        releases = map(metadata.version, ("lakeweir", "dbt-core"))
        files = {name: file.read_bytes() for name, file in self._files().items()}
        return digest(list(releases), self.dialect, files)

    def _files(self) -> dict[str, Path]:
        files = {f.relative_to(self.project).as_posix(): f for f in self.project.rglob("*")}
        written = ("target/", "logs/")
        return {n: f for n, f in files.items() if f.is_file() and not n.startswith(written)}

    def warm_up(self) -> None:
        """Start dbt while other threads work, so that a later `parse` is quick."""
        if not self.has_own_files():
            return
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_INTERVAL)
        try:
            with suppress(ConfigError):
                self.parse()
        finally:
            self._manifest = None
            sys.setswitchinterval(usual)

    def parse(self) -> tuple[Node, ...]:
        """Return the project's own nodes. Silver's tables appear only as their parents."""
        self._work.mkdir(parents=True, exist_ok=True)
        # The same connection twice, so that macros can tell who is building.
        outputs = {name: dict(self._target) for name in ("weir", "by_hand")}
        profile = {_PROFILE: {"target": "by_hand", "outputs": outputs}}
        (self._work / "profiles.yml").write_text(yaml.safe_dump(profile), "utf-8")
        outcome = self._invoke(["parse"])
        if isinstance(outcome.exception, OSError):  # Such as a full disk: no fault of the project.
            raise outcome.exception
        if not outcome.success:
            raise ConfigError([_parse_problem(outcome.exception)])
        self._manifest = outcome.result
        return self._nodes()

    @property
    def dialect(self) -> str:
        return str(self._target["type"])

    def render(self, node: Node) -> str:
        """Compile a model's Jinja to SQL, as for a full (not incremental) build.

        `dbt compile` would connect, and stop at the first model that fails. This holds no
        connection, so a macro that asks the warehouse fails, and only for its own model.
        """
        from dbt.adapters.factory import FACTORY
        from dbt.clients.jinja import get_rendered
        from dbt.context.providers import generate_runtime_model_context

        if self._manifest is None:
            self.parse()
        model = copy.copy(self._manifest.nodes[node.id])
        if model.resource_type != "model" or model.language != "sql":
            raise UntraceableError("it is not a SQL model")
        model.extra_ctes = []  # A `ref` to an ephemeral model is noted there.
        try:
            adapter: Any = FACTORY.lookup_adapter(self.dialect)
            context = generate_runtime_model_context(model, adapter.config, self._manifest)
            context["is_incremental"] = lambda: False
            return str(get_rendered(model.raw_code, context, model))
        except Exception as error:  # A macro can raise anything.
            raise UntraceableError("it cannot be compiled without data") from error

    def build(
        self, nodes: Sequence[Node], warehouse: Warehouse, on_done: Callable[[], None]
    ) -> Built:
        """Run `dbt build` on the given nodes, which must come from the latest `parse`."""

        def listen(event: Any) -> None:
            if event.info.name == "NodeFinished":
                on_done()

        options = ["--indirect-selection=empty", "--cache-selected-only"]
        selectors = [f"fqn:{node.selector}" for node in nodes]
        outcome = self._invoke(["build", *options, "-s", *selectors], listen)
        if outcome.exception:
            raise ServiceError(f"dbt failed: {outcome.exception}") from outcome.exception
        results = outcome.result.results
        rows = warehouse.query(
            "select model, name, severity, failing, detail from batch.gates order by place"
        )
        gates = [GateResult(node=row["model"], **row) for row in rows]
        gates += [gate for result in results if (gate := _test_as_gate(result))]
        steps = {result.node.unique_id: _step(result, gates) for result in results}
        if left_out := [n.name for n in nodes if n.id not in steps and n.kind != "ephemeral"]:
            raise ServiceError(f"dbt did not build {', '.join(left_out)}, and gave no reason.")
        return Built(steps, gates)

    def _invoke(self, command: list[str], *listeners: Callable[[Any], None]) -> Any:
        from dbt.cli.main import dbtRunner

        options = {
            "project-dir": self.project,
            "profiles-dir": self._work,
            "profile": _PROFILE,
            "target": "weir",
            "target-path": self._work / "target",
            "log-path": self._work / "logs",
            "log-level": "none",
            # An engine's error quotes the value that it choked on. The lake's record keeps it.
            "log-level-file": "info" if os.environ.get("DBT_DEBUG") else "none",
        }
        quiet = ["--no-send-anonymous-usage-stats", "--no-write-json", "--no-use-colors-file"]
        arguments = [*command, *(f"--{name}={value}" for name, value in options.items()), *quiet]
        outcome = dbtRunner(self._manifest, list(listeners)).invoke(arguments)
        if _is_interruption(outcome.exception):
            raise KeyboardInterrupt from outcome.exception
        return outcome

    def _nodes(self) -> tuple[Node, ...]:
        macros = (m.macro_sql for m in self._manifest.macros.values() if m.package_name != "dbt")
        shared = digest(sorted(macros), (self.project / "dbt_project.yml").read_bytes())
        built = {
            id_: node
            for id_, node in sorted(self._manifest.nodes.items())
            if node.resource_type in ("model", "seed", "test", "snapshot")
        }
        own = {id_: node for id_, node in built.items() if node.config.materialized != STAND_IN}
        ids = {id_: id_ if id_ in own else _table_of(node) for id_, node in built.items()}
        nodes = (_as_node(node, ids, shared) for node in own.values())
        has_hooks = any(node.resource_type == "operation" for node in self._manifest.nodes.values())
        return tuple(node.changed(has_hooks=True) if has_hooks else node for node in nodes)


def _as_node(node: Any, ids: Mapping[str, str], shared: str) -> Node:
    """Convert a dbt manifest node to a `Node`. `shared` is a digest of macros and settings."""
    config, needs = node.config.to_dict(), node.depends_on_nodes
    kind = "test" if node.resource_type == "test" else node.config.materialized
    return Node(
        id=node.unique_id,
        name=node.name,
        selector=re.sub(r"[^\w.-]", "?", ".".join(node.fqn)),
        kind=kind,
        table=None if kind in ("test", "ephemeral") else _table_of(node),
        parents=tuple(ids[parent] for parent in needs if parent in ids),
        sources=tuple(n.split(".", 2)[2] for n in needs if n.startswith("source.")),
        fingerprint=digest(node.checksum.checksum, config, shared),
        has_hooks=bool(config.get("pre-hook") or config.get("post-hook")),
        config={name: config.get(name) for name in _SETTINGS_READ},
        code=node.raw_code,
        file=Path(node.original_file_path).as_posix(),
        described_in=node.patch_path and node.patch_path.partition("://")[2],
        description=node.description,
        columns={name: column.description for name, column in node.columns.items()},
    )


def _table_of(node: Any) -> str:
    return f"{node.schema}.{node.alias}"


def _is_interruption(error: BaseException | None) -> bool:
    """Whether Ctrl-C lies behind an error. dbt's clean-up after it may itself fail."""
    if error is None:
        return False
    return isinstance(error, KeyboardInterrupt) or _is_interruption(error.__context__)


def _parse_problem(error: BaseException) -> Problem:
    text = " ".join(str(error).split())
    file = re.search(r"\(((?:models|macros|seeds|tests)[/\\][^)]+)\)", text)
    line = re.search(r"\bline (\d+)", text)
    path = file[1] if file else "dbt_project.yml"
    return Problem(f"dbt/{path}", int(line[1]) if line else 1, text)


def _test_as_gate(result: Any) -> GateResult | None:
    node = result.node
    if node.resource_type != "test" or result.status not in ("pass", "warn", "fail"):
        return None
    subject = getattr(node, "attached_node", None) or node.unique_id
    is_error = node.config.severity.lower() == "error" and result.status != "warn"
    return GateResult(
        model=subject.split(".")[2],
        node=node.name,
        name=node.name,
        severity="error" if is_error else "warn",
        failing=0 if result.status == "pass" else result.failures,
    )


def _step(result: Any, gates: list[GateResult]) -> Step:
    node, detail = result.node, ""
    status: StepStatus = "ok"
    if result.status == "skipped":
        status = "skipped"
    elif any(gate.blocks and gate.node == node.name for gate in gates):
        status = "gate_failed"
    elif result.status == "error":
        status, detail = "error", f"dbt/{node.original_file_path}: {result.message}"
    started = result.timing[0].started_at.replace(tzinfo=UTC) if result.timing else None
    return Step(
        step=node.name,
        status=status,
        started_at=started or datetime.now(UTC),
        seconds=result.execution_time,
        detail=detail,
    )
