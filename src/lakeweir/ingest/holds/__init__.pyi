from .history import unlike_the_others as unlike_the_others
from .history.amounts import unlike_the_last as unlike_the_last
from .history.statements import statement_gaps as statement_gaps
