"""The options that every command takes, and how every command ends."""

import copy
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from lakeweir.app.session.failures import explained
from lakeweir.cli.cloud.session import CloudSession
from lakeweir.cli.output import complain, print_json
from lakeweir.cli.process import ctrl_c_presses
from lakeweir.cli.session import Session
from lakeweir.core.errors import ConfigError, Problem, UsageError, WeirError


class _Weir(TyperGroup):
    """The parser fails before any command knows of `--json`, so this looks for it first."""

    def list_commands(self, ctx: Any) -> list[str]:
        """Typer would list them in the order of their modules' imports."""
        return sorted(self.commands)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["as_json"] = "--json" in takewhile("--".__ne__, args)
        with _failing_in_json(ctx.meta["as_json"]):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _failing_in_json(ctx.meta["as_json"]):
            return super().invoke(ctx)


@contextmanager
def _failing_in_json(as_json: bool) -> Iterator[None]:
    try:
        yield
    except typer.TyperException as error:
        if as_json:
            _print_failure(error.format_message(), [])
        raise


def _group(description: str, kind: type[TyperGroup] | None = None) -> typer.Typer:
    return typer.Typer(
        cls=kind,
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


app = _group("A lakehouse that cannot silently lose or double-count money.", _Weir)
Command = Callable[..., int | None]


def subcommands(name: str, description: str) -> typer.Typer:
    group = _group(description)
    app.add_typer(group, name=name)
    return group


def narrowed(arguments: list[str]) -> typer.Typer:
    """Typer builds every command before it runs one, so it is given only the one that is named."""
    commands = [each for each in app.registered_commands if [each.name] == arguments[:1]]
    if not commands:
        return app
    alone = copy.copy(app)
    alone.registered_commands, alone.registered_groups = commands, []
    return alone


_Project = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The project, if you are not inside it.")
]
_Env = Annotated[str | None, typer.Option(help="The environment.  [default: local]")]
_Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
_Debug = Annotated[bool, typer.Option("--debug", help="Show tracebacks.")]


def _shared(
    context: typer.Context,
    project: _Project = None,
    env: _Env = None,
    as_json: _Json = False,
    debug: _Debug = False,
) -> None:
    given = {"project": project, "env": env, "as_json": as_json, "debug": debug}
    context.ensure_object(dict).update({name: value for name, value in given.items() if value})


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"weir {version('lakeweir')}")
        raise typer.Exit


@app.callback()
def _before_command(
    context: typer.Context,
    project: _Project = None,
    env: _Env = None,
    as_json: _Json = False,
    debug: _Debug = False,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    _shared(context, project, env, as_json, debug)


def command(
    name: str, group: typer.Typer = app, *, is_local: bool = False, needs_lake: bool = True
) -> Callable[[Command], Command]:
    """Registers a function of a `Session` and its own options, which may return an exit status.

    The shared options are accepted after the command's name as well as before it.
    """
    shared = inspect.signature(_shared).parameters

    def register(function: Command) -> Command:
        @functools.wraps(function)
        def invoke(**options: Any) -> None:
            context = options["context"]
            _shared(**{option: options.pop(option) for option in shared})
            is_cloud = needs_lake and context.obj.get("env", "local") != "local"
            kind = CloudSession if is_cloud else Session
            raise typer.Exit(_guarded(kind(**context.obj), function, options, is_local=is_local))

        _, *own = inspect.signature(function, eval_str=True).parameters.values()
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
        invoke.__dict__["__signature__"] = inspect.Signature(parameters)
        invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        del invoke.__dict__["__wrapped__"]
        group.command(name)(invoke)
        return function

    return register


def _guarded(
    session: Session, function: Command, options: dict[str, Any], *, is_local: bool
) -> int:
    try:
        if isinstance(session, CloudSession):
            if is_local:
                raise UsageError("This command works on the laptop alone. Leave --env out.")
            session.settings.cloud(session.env)
        return int(function(session, **options) or 0)
    except BrokenPipeError:
        raise  # The reader has seen enough, and Typer ends quietly.
    except (Exception, KeyboardInterrupt) as error:
        if session.debug:
            sys.excepthook(type(error), error, error.__traceback__)
        return _report(session, error)


def _report(session: Session, error: BaseException) -> int:
    is_interrupted = isinstance(error, KeyboardInterrupt | typer.Abort) or ctrl_c_presses
    if is_interrupted and not isinstance(error, WeirError):
        message, status = "Interrupted. Nothing is lost.", 130
    elif failure := explained(error, session.env):
        message, status = str(failure), failure.exit_status
    else:
        message, status = f"Unexpected {type(error).__name__}: {error}. --debug shows where.", 3
    complain(message)
    if session.as_json:
        _print_failure(message, error.problems if isinstance(error, ConfigError) else [])
    return status


def _print_failure(message: str, problems: list[Problem]) -> None:
    print_json({"ok": False, "error": message, "problems": [asdict(p) for p in problems]})
