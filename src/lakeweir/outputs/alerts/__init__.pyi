from .alert import PROBLEM as PROBLEM, RESOLVED as RESOLVED, TEST as TEST, Alert as Alert
from .channels import Channels as Channels
from .channels.mail import SmtpServer as SmtpServer
from .outbox import Failure as Failure, Outbox as Outbox
from .post import LOG as LOG, Post as Post, Route as Route
