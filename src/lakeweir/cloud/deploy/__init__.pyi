from . import manual as manual
from .adoption import adopt_unguarded as adopt_unguarded
from .applying import Rollout as Rollout
from .azure import Azure as Azure
from .deployment import Deployment as Deployment
from .doctor.alerts import try_channels as try_channels
from .doctor.checks import Doctor as Doctor
from .doctor.findings import Finding as Finding, examine as examine, exit_status as exit_status
from .doctor.release import check_release as check_release, require_release as require_release
from .doctor.tools import examine_tools as examine_tools
from .package.build import Package as Package, build_package as build_package
from .planning import Preview as Preview, plan_deployment as plan_deployment
from .preconditions import (
    require_own_groups as require_own_groups,
    require_suitable_offer as require_suitable_offer,
)
from .pricing import Pricing as Pricing, idle_cost as idle_cost
from .programs import require_programs as require_programs
from .smoke import Smoke as Smoke, require_testable as require_testable
from .terraform.plan import Plan as Plan
