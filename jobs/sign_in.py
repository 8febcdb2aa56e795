"""Lends the task's sign-in to the process that does the run.

Only the task's own process is signed in as the job, and each token that it gets may last only an
hour. So the run asks it for the current one before each request, over a pair of pipes: serverless
compute may allow no port, and a file would outlive a task that is killed.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from threading import Lock, Thread

from databricks.sdk import config
from databricks.sdk.credentials_provider import credentials_strategy

_PIPES = "WEIR_SIGN_IN_PIPES"
_AUTH_TYPE = "lent-by-the-task"
Authenticate = Callable[[], dict[str, str]]


@dataclass(frozen=True)
class Loan:
    """The environment variables and pipes that the run's process must inherit."""

    settings: dict[str, str]
    pipes: tuple[int, int]


@contextmanager
def lend(host: str, authenticate: Authenticate) -> Iterator[Loan]:
    (questions, asks), (hears, answers) = os.pipe(), os.pipe()
    Thread(target=_answer, args=(questions, answers, authenticate), daemon=True).start()
    # The SDK knows no such type. A client that missed the loan fails, and keeps no first token.
    settings = {"DATABRICKS_HOST": host, "DATABRICKS_AUTH_TYPE": _AUTH_TYPE}
    try:
        yield Loan(settings | {_PIPES: f"{asks},{hears}"}, (asks, hears))
    finally:
        os.close(asks)
        os.close(hears)


def _answer(questions: int, answers: int, authenticate: Authenticate) -> None:
    with suppress(BrokenPipeError), os.fdopen(questions) as asked, os.fdopen(answers, "w") as told:
        for _ in asked:
            try:
                answer = json.dumps({"headers": authenticate()})
            except Exception as error:  # The run would otherwise wait for ever.
                answer = json.dumps({"error": str(error)})
            print(answer, file=told, flush=True)


def borrow() -> None:
    """Make every SDK client in this process sign in as the task, if one started it.

    dbt builds its own client and takes no strategy, so the SDK's default one is replaced.
    """
    if pipes := os.environ.pop(_PIPES, None):
        ask = _asker(*map(int, pipes.split(",")))
        strategy = credentials_strategy(_AUTH_TYPE, ["host"])(lambda _: ask)
        vars(config)["DefaultCredentials"] = lambda: strategy


def _asker(asks: int, hears: int) -> Authenticate:
    heard, turn = os.fdopen(hears), Lock()

    def ask() -> dict[str, str]:
        with turn:
            os.write(asks, b"\n")
            answer = json.loads(heard.readline() or '{"error": "it has ended"}')
        if "error" in answer:
            raise OSError(f"The task could not lend its sign-in: {answer['error']}")
        return dict(answer["headers"])

    return ask
