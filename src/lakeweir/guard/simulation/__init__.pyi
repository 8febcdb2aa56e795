from .run import Sample as Sample
from .run import Story as Story
from .run import simulate as simulate
from .run import simulate_bill_only as simulate_bill_only
from .scenario import built_in as built_in
from .scenario import load_scenario as load_scenario
