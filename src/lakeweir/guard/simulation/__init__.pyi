from .run import (
    Sample as Sample,
    Story as Story,
    simulate as simulate,
    simulate_bill_only as simulate_bill_only,
)
from .scenario import built_in as built_in, load_scenario as load_scenario
