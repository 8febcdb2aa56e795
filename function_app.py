"""The Functions app. `weir package` zips it with Lakeweir and the project's rules."""

import logging

import azure.functions as func

from functions import landing, timers

# At the worker's level, INFO, the SDKs log every request and response, and logs are billed by size.
logging.getLogger("azure").setLevel(logging.WARNING)

app = func.FunctionApp()
app.register_blueprint(landing.blueprint)
app.register_blueprint(timers.blueprint)
