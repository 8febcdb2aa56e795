from . import (
    delivering as delivering,
    deploying as deploying,
    erasing as erasing,
    pulling as pulling,
    running as running,
)
from .azure import AzureSession as AzureSession
from .backups import (
    Restored as Restored,
    back_up as back_up,
    pass_on_erasures as pass_on_erasures,
    restore as restore,
)
from .breaks import read_breaks as read_breaks
from .delivering import deliver_each as deliver_each, deliver_files as deliver_files
from .deploying import open_deployer as open_deployer, require_rebuildable as require_rebuildable
from .diagnosing import diagnose as diagnose, send_test_alerts as send_test_alerts
from .dry_run import preview_run as preview_run
from .failures import explained as explained
from .local import LocalSession as LocalSession, now as now
from .queries import by_name as by_name, distinct as distinct, querying as querying
from .rebuilding import Proof as Proof, prove as prove
from .reported import export_close as export_close
from .running import FailOn as FailOn, Ran as Ran
