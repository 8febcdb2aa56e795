from .document import Document as Document
from .json_schema import modeline as modeline, write_schemas as write_schemas
from .schema import (
    AnyCase as AnyCase,
    Declared as Declared,
    Fault as Fault,
    Place as Place,
    Shorthand as Shorthand,
    Time as Time,
    dotted as dotted,
    explain as explain,
    in_utc as in_utc,
    read_time as read_time,
)
