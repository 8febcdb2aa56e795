"""The triggers for landing: Event Grid's events, poison messages, and a sweep for missed events."""

from typing import List  # noqa: UP035

import azure.functions as func

from functions import ROOT, hosted

_QUEUE = "landing-events"
_CONNECTION = "WEIR_EVENTS"

blueprint = func.Blueprint()  # type: ignore[no-untyped-call]


@blueprint.queue_trigger(arg_name="message", queue_name=_QUEUE, connection=_CONNECTION)
def on_event(message: func.QueueMessage, context: func.Context) -> None:
    hosted().on_event(ROOT, message.get_body(), context.invocation_id)


@blueprint.queue_trigger(arg_name="message", queue_name=f"{_QUEUE}-poison", connection=_CONNECTION)
def on_poison(message: func.QueueMessage, context: func.Context) -> None:
    hosted().on_poison(ROOT, message.get_body(), context.invocation_id)


# The Python worker refuses `list[str]` as a binding's type.
@blueprint.timer_trigger(arg_name="timer", schedule="0 */10 * * * *")
@blueprint.queue_output(arg_name="missed", queue_name=_QUEUE, connection=_CONNECTION)
def sweep(timer: func.TimerRequest, missed: func.Out[List[str]], context: func.Context) -> None:  # noqa: UP006
    if messages := hosted().sweep(ROOT, context.invocation_id):
        missed.set(messages)
