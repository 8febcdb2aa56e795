"""Registers commands, and turns their errors into messages and exit statuses."""

import copy
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import takewhile
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from lakeweir.app.session import explained
from lakeweir.cli.options import GLOBAL
from lakeweir.cli.output import complain, print_json
from lakeweir.cli.process import ctrl_c_presses
from lakeweir.cli.session import CloudSession, Session
from lakeweir.core.errors import ConfigError, Problem, UsageError, WeirError
from lakeweir.project.layout import LOCAL


class _Weir(TyperGroup):
    """The top-level group. With `--json`, it reports a parser's error as JSON too."""

    def list_commands(self, ctx: Any) -> list[str]:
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
    """Return a Typer app with only the command being run, since building them all is slow."""
    commands = [each for each in app.registered_commands if [each.name] == arguments[:1]]
    if not commands:
        return app
    alone = copy.copy(app)
    alone.registered_commands, alone.registered_groups = commands, []
    return alone


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"weir {version('lakeweir')}")
        raise typer.Exit


def _store_options(
    context: typer.Context,
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
    **given: object,
) -> None:
    """Store shared options, such as `--env`, in Typer's context, for building the session."""
    context.ensure_object(dict).update({name: value for name, value in given.items() if value})


def _with_parameters(function: Command, parameters: Iterable[inspect.Parameter]) -> Command:
    """Set the signature from which Typer reads a function's options."""
    by_keyword = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    function.__dict__["__signature__"] = inspect.Signature(by_keyword)
    function.__annotations__ = {each.name: each.annotation for each in by_keyword}
    return function


_CONTEXT, _VERSION, _ = inspect.signature(_store_options).parameters.values()
app.callback()(_with_parameters(_store_options, (_CONTEXT, *GLOBAL, _VERSION)))


def command(
    name: str,
    group: typer.Typer = app,
    *,
    takes: Iterable[inspect.Parameter] = (),
    is_local: bool = False,
    needs_lake: bool = True,
) -> Callable[[Command], Command]:
    """Decorator that registers `function(session, **options)` as a `weir` command.

    `takes` adds options that set fields of the session, as the global ones do.
    """
    shared = (*takes, *GLOBAL)

    def register(function: Command) -> Command:
        def invoke(context: typer.Context, **options: Any) -> None:
            _store_options(context, **{each.name: options.pop(each.name) for each in shared})
            is_cloud = needs_lake and context.obj.get("env", LOCAL) != LOCAL
            session = (CloudSession if is_cloud else Session)(**context.obj)
            raise typer.Exit(_run_command(session, function, options, is_local=is_local))

        _, *own = inspect.signature(function, eval_str=True).parameters.values()
        invoke.__doc__ = function.__doc__
        group.command(name)(_with_parameters(invoke, (_CONTEXT, *own, *shared)))
        return function

    return register


def _run_command(
    session: Session, function: Command, options: dict[str, Any], *, is_local: bool
) -> int:
    try:
        if isinstance(session, CloudSession):
            if is_local:
                raise UsageError("This command works only on the laptop. Leave --env out.")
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
