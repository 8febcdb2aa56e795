"""The names of an environment's resources. `infra/modules/settings` derives the same names."""

import hashlib
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Names:
    """Resource names, derived from the storage account's name, which is unique in Azure."""

    storage: str

    @classmethod
    def of(cls, blob_url: str) -> Self:
        url = urlsplit(blob_url)
        return cls(url.path.strip("/") or url.netloc.partition(".")[0])

    @property
    def foundation_group(self) -> str:
        return self.storage

    @property
    def workspace_group(self) -> str:
        return f"{self.storage}-workspace"

    @property
    def state_group(self) -> str:
        return f"{self.storage}-state"

    @property
    def groups(self) -> tuple[str, ...]:
        return self.foundation_group, self.workspace_group, self.state_group

    @property
    def state_account(self) -> str:
        """The storage account for Terraform's state. Its name must fit in 24 characters."""
        return f"{self.storage[:14]}tf{self._digest}"

    @property
    def key_vault(self) -> str:
        return f"kv-{self.storage[:12]}-{self._digest}"

    @property
    def workspace(self) -> str:
        return self.storage

    @property
    def nat(self) -> str:
        """The name of both the NAT gateway and its IP."""
        return f"{self.workspace}-nat"

    @property
    def second_line(self) -> str:
        return f"{self.storage}-second-line"

    @property
    def _digest(self) -> str:
        return hashlib.sha256(self.storage.encode()).hexdigest()[:8]
