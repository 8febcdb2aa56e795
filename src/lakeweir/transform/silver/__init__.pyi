from .build import Builder as Builder
from .compiler import EntitySql as EntitySql
from .increment import Increment as Increment, RuleChange as RuleChange
from .script import scripts_of as scripts_of
