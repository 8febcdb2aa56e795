"""The five-minute timers. Each is a function of its own, so that none can hold another up."""

import azure.functions as func

from functions import ROOT, hosted

_SCHEDULE = "0 */5 * * * *"

blueprint = func.Blueprint()  # type: ignore[no-untyped-call]


@blueprint.timer_trigger(arg_name="timer", schedule=_SCHEDULE)
def guard(timer: func.TimerRequest, context: func.Context) -> None:
    hosted().guard(ROOT, context.invocation_id)


@blueprint.timer_trigger(arg_name="timer", schedule=_SCHEDULE)
def teardown(timer: func.TimerRequest, context: func.Context) -> None:
    hosted().teardown(ROOT, context.invocation_id)


@blueprint.timer_trigger(arg_name="timer", schedule=_SCHEDULE)
def launch(timer: func.TimerRequest, context: func.Context) -> None:
    hosted().launch(ROOT, context.invocation_id)


@blueprint.timer_trigger(arg_name="timer", schedule=_SCHEDULE)
def pull(timer: func.TimerRequest, context: func.Context) -> None:
    hosted().pull(ROOT, context.invocation_id)
