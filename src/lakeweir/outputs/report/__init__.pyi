from .figures import gather as gather
from .figures import require_a_run as require_a_run
from .page import render as render
from .spend import NoSpend as NoSpend
from .spend import Spend as Spend
from .spend import SpendDay as SpendDay
