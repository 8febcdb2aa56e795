from .desk import Desk as Desk
from .files import require_replaceable as require_replaceable, write_workbook as write_workbook
from .masking import Masking as Masking
from .plan import Plan as Plan, plan_import as plan_import
from .reading import read_sheet as read_sheet
from .rows import is_masked as is_masked, rows_of as rows_of
