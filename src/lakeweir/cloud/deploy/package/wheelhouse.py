"""Downloads, verifies and caches the job's third-party wheels for serverless compute."""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from lakeweir.cloud.deploy.programs import run_program
from lakeweir.core.errors import ServiceError, UsageError
from lakeweir.project.files import Files

# As in the serverless environment that jobs/pipeline.yml names. A run may get either processor.
PYTHON = "3.12.3"
PROCESSORS = ("aarch64", "x86_64")
_GLIBC_MINOR = 39
_HASH = re.compile(r"\s--hash=sha256:(\w{64})")


@dataclass(frozen=True)
class Pin:
    requirement: Requirement
    hashes: tuple[str, ...]

    def applies_to(self, processor: str) -> bool:
        """Whether serverless compute needs this package. pip would judge by the local machine."""
        serverless = {
            "implementation_name": "cpython",
            "implementation_version": PYTHON,
            "os_name": "posix",
            "platform_machine": processor,
            "platform_python_implementation": "CPython",
            "platform_system": "Linux",
            "python_full_version": PYTHON,
            "python_version": PYTHON.rpartition(".")[0],
            "sys_platform": "linux",
        }
        return not self.requirement.marker or self.requirement.marker.evaluate(serverless)

    def __str__(self) -> str:
        hashes = "".join(f" --hash=sha256:{each}" for each in self.hashes)
        return f"{self.requirement.name}{self.requirement.specifier}{hashes}"


def read_lock(lock: Path) -> list[Pin]:
    try:
        lines = re.sub(r"(?m)(^|\s)#.*", "", lock.read_text("utf-8")).replace("\\\n", " ")
        return [
            Pin(Requirement(_HASH.sub("", line).strip()), tuple(_HASH.findall(line)))
            for line in filter(str.strip, lines.splitlines())
        ]
    except (OSError, UnicodeError, InvalidRequirement) as error:
        raise UsageError(f"{lock} is not a list of pins with their hashes: {error}") from error


def fetch_wheels(lock: Path) -> dict[str, Files]:
    """Return each processor's wheels in the lock's order, downloading what the cache lacks."""
    try:
        with ThreadPoolExecutor() as pool:
            fetched = pool.map(partial(_wheels_for, read_lock(lock)), PROCESSORS)
            return dict(zip(PROCESSORS, fetched, strict=True))
    except OSError as error:
        raise UsageError(
            f"Could not cache the job's packages: {error}. Name another folder in WEIR_CACHE_DIR."
        ) from error


def _wheels_for(pins: Sequence[Pin], processor: str) -> Files:
    cache = _cache() / "wheels" / f"{PYTHON}-{processor}"
    found = {pin: _cached(pin, cache) for pin in pins if pin.applies_to(processor)}
    if missing := [pin for pin, wheel in found.items() if not wheel]:
        _download(missing, processor, cache)
    wheels = {}
    for pin, cached in found.items():
        if not (wheel := cached or _cached(pin, cache)):
            raise ServiceError(f"pip gave no wheel of {pin.requirement} that the lock allows.")
        wheels.update(wheel)
    return wheels


def _cache() -> Path:
    if named := os.environ.get("WEIR_CACHE_DIR"):
        return Path(named).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lakeweir").resolve()


def _cached(pin: Pin, cache: Path) -> Files:
    """Find a cached wheel whose hash the pin allows, so that a damaged one is fetched again."""
    name = canonicalize_name(pin.requirement.name)
    for file in sorted(cache.glob("*.whl")):
        if canonicalize_name(file.name.partition("-")[0]) == name:
            content = file.read_bytes()
            if hashlib.sha256(content).hexdigest() in pin.hashes:
                return {file.name: content}
    return {}


def _download(pins: Sequence[Pin], processor: str, cache: Path) -> None:
    systems = [f"manylinux_2_{minor}" for minor in range(_GLIBC_MINOR, 4, -1)] + ["manylinux2014"]
    command = [sys.executable, "-m", "pip", "download", "--require-hashes", "--no-deps"]
    command += ["-qq", "--no-input", "--disable-pip-version-check", "--only-binary=:all:"]
    command += [f"--python-version={PYTHON}", "--implementation=cp"]
    command += [f"--platform={system}_{processor}" for system in systems]
    # The user's index, proxy and certificates apply. Their constraints are for their own packages.
    settings = {"PIP_CONSTRAINT": os.devnull, "PIP_REQUIRE_VIRTUALENV": "0"}
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        (wanted := Path(folder, "pins.txt")).write_text("\n".join(map(str, pins)), "utf-8")
        try:
            run_program([*command, "-r", wanted, "--dest", folder], Path.cwd(), settings)
        except ServiceError as error:
            raise ServiceError(
                f"Could not fetch the job's packages for {processor}. They come from the index "
                f"that `pip config list` shows, or else from PyPI.\n{error}"
            ) from error
        for wheel in Path(folder).glob("*.whl"):
            wheel.replace(cache / wheel.name)
