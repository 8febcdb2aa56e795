"""Signing in to an SSH server, once it has shown the key that the rules pin."""

from typing import Any

import asyncssh

from lakeweir.core.errors import UsageError
from lakeweir.core.ports import RefusedError
from lakeweir.ingest.pull.secrets import Secrets
from lakeweir.project.pulls.files import HOW_TO_PIN, Sftp

_KINDS_OF_HOST_KEY = (
    *("ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521"),
    *("rsa-sha2-512", "rsa-sha2-256"),
)
# Each of these would otherwise be looked for in ~/.ssh, or in the environment.
_ONLY_THE_RULES: dict[str, Any] = {
    "config": None,
    "known_hosts": ([], [], []),
    "x509_trusted_certs": None,
    "x509_trusted_cert_paths": [],
    "agent_path": None,
    "gss_host": None,
}


class _Pinned(asyncssh.SSHClient):
    def __init__(self, pins: tuple[str, ...], refused: list[asyncssh.SSHKey]) -> None:
        self._pins, self._refused = pins, refused

    def validate_host_public_key(
        self, host: str, addr: str, port: int, key: asyncssh.SSHKey
    ) -> bool:
        if not (is_pinned := key.get_fingerprint("sha256") in self._pins):
            self._refused.append(key)
        return is_pinned


class SignIn:
    def __init__(self, pull: Sftp, secrets: Secrets) -> None:
        self._pull = pull
        self._password = secrets.reveal(pull.password) if pull.password else None
        self._key = _private_key(pull, secrets)

    async def connect(self) -> asyncssh.SSHClientConnection:
        """A server shows one of its keys at a time, and a fingerprint does not tell its kind."""
        kinds, refused = list(_KINDS_OF_HOST_KEY), list[asyncssh.SSHKey]()
        while kinds:
            try:
                return await self._connect(kinds, refused)
            except asyncssh.PermissionDenied:
                raise RefusedError(
                    f"{self._pull.host} does not let {self._pull.user} in. Check `user`, and that "
                    "its secret is current."
                ) from None
            except asyncssh.DisconnectError:
                if not refused:
                    raise
                others = [kind for kind in kinds if kind.encode() not in refused[-1].sig_algorithms]
                kinds = others if others != kinds else []
        shown = ", ".join(key.get_fingerprint("sha256") for key in refused)
        raise RefusedError(
            f"{self._pull.host} shows another key than `host_key` pins: {shown}. No credential was "
            f"sent. Its key has changed, or someone is posing as it. {HOW_TO_PIN}."
        )

    async def _connect(
        self, kinds: list[str], refused: list[asyncssh.SSHKey]
    ) -> asyncssh.SSHClientConnection:
        return await asyncssh.connect(
            self._pull.host,
            self._pull.port,
            client_factory=lambda: _Pinned(self._pull.host_key, refused),
            server_host_key_algs=kinds,
            username=self._pull.user,
            password=self._password,
            client_keys=[self._key] if self._key else None,
            **_ONLY_THE_RULES,
        )


def _private_key(pull: Sftp, secrets: Secrets) -> asyncssh.SSHKey | None:
    if pull.private_key is None:
        return None
    passphrase = secrets.reveal(pull.passphrase) if pull.passphrase else None
    try:
        return asyncssh.import_private_key(f"{secrets.reveal(pull.private_key)}\n", passphrase)
    except ValueError:
        raise UsageError(
            f"The secret {pull.private_key.secret} is no private key that can be read. It must "
            "hold the key file's text, with its line breaks, and an encrypted key needs its "
            "`passphrase`."
        ) from None
