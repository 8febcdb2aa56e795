from .as_reported import render_close as render_close
from .figures import gather as gather, require_a_run as require_a_run
from .page import render as render
from .spend import NoSpend as NoSpend, Spend as Spend, SpendDay as SpendDay
