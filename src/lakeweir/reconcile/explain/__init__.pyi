from .explanation import Explanation as Explanation, Item as Item, Split as Split
from .select import explain_checks as explain_checks, select_checks as select_checks
