from .actions import Action as Action
from .decide import after_allowance as after_allowance
from .facts import Facts as Facts, Policy as Policy
from .outlook import Outlook as Outlook, outlook_of as outlook_of
from .pace import pace_of as pace_of
