from .load import (
    Declaration as Declaration,
    declaration_problems as declaration_problems,
    load_declaration as load_declaration,
)
from .names import (
    PLACEHOLDER as PLACEHOLDER,
    RESERVED as RESERVED,
    figures_of as figures_of,
    find as find,
    label as label,
    subject as subject,
    summed_columns as summed_columns,
    unique as unique,
)
from .reports import (
    MOST_HEADLINES as MOST_HEADLINES,
    Dimension as Dimension,
    Figure as Figure,
    Report as Report,
    split_link as split_link,
)
