from .explanation import Explanation as Explanation
from .explanation import Item as Item
from .explanation import Split as Split
from .select import explain_checks as explain_checks
from .select import select_checks as select_checks
