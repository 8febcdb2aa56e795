from .actions import Action as Action
from .decide import after_allowance as after_allowance
from .facts import Facts as Facts
from .facts import Policy as Policy
from .outlook import Outlook as Outlook
from .outlook import outlook_of as outlook_of
from .pace import pace_of as pace_of
