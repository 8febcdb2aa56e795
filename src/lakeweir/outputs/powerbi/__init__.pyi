from .folder import Plan as Plan, plan as plan
from .gold import read_gold as read_gold
from .own_tables import Connection as Connection
from .projects import Generated as Generated, generate as generate
