"""Sending alerts as plain-text mail by SMTP, always over TLS."""

import os
import smtplib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from typing import Self

from lakeweir.core.errors import ServiceError
from lakeweir.outputs.alerts.channels import Destination
from lakeweir.outputs.alerts.message import Message
from lakeweir.project.settings.environments import Environment, Mail

_TIMEOUT_SECONDS = 30


def send(message: Message, destination: Destination) -> None:
    if not (server := SmtpServer.of(destination.settings)):
        raise ServiceError("weir.yml has no `mail`.")
    letter, sender = EmailMessage(), server.mail.sender
    letter["From"] = sender
    letter["To"] = ", ".join(destination.channel.to or destination.settings.recipients)
    # A sender names its deliveries. `=?` would open an encoded word, which can hold anything.
    letter["Subject"] = " ".join(message.heading.split()).replace("=?", "= ?")[:200]
    letter["Date"] = formatdate(usegmt=True)
    letter["Message-ID"] = make_msgid(domain=sender.rpartition("@")[2])
    letter["Auto-Submitted"] = "auto-generated"
    body = "\n\n".join((message.title, *message.paragraphs))
    letter.set_content(f"{body}\n", cte="quoted-printable")
    server.send(letter)


@dataclass(frozen=True)
class SmtpServer:
    mail: Mail
    password: str = field(repr=False)

    @classmethod
    def of(cls, environment: Environment) -> Self | None:
        password = os.environ.get("WEIR_SMTP_PASSWORD", "")
        return cls(environment.mail, password) if environment.mail else None

    @property
    def lacks_password(self) -> bool:
        return bool(self.mail.user and not self.password)

    def send(self, letter: EmailMessage) -> None:
        if self.lacks_password:
            raise ServiceError("`mail` has a `user`, and WEIR_SMTP_PASSWORD is not set.")
        with self._connection() as server:
            server.send_message(letter)

    def try_out(self) -> bool:
        """Connect and sign in, but send nothing. Return False if the password is not set."""
        with self._connection():
            return not self.lacks_password

    @contextmanager
    def _connection(self) -> Iterator[smtplib.SMTP]:
        host, port = self.mail.host, self.mail.port
        try:
            with smtplib.SMTP(host, port, "localhost", _TIMEOUT_SECONDS) as server:
                server.starttls(context=ssl.create_default_context())
                if self.mail.user and self.password:
                    server.login(self.mail.user, self.password)
                yield server
        except UnicodeError:  # Its message would quote from the password.
            raise ServiceError("Mail takes only ASCII in a host, user and password.") from None
        except OSError as error:
            raise ServiceError(f"Mail through {host}:{port} failed: {error}") from error
