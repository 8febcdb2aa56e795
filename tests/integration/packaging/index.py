"""A folder of small wheels that pip takes for its index, and the job's lock of them."""

import hashlib
import os
import shutil

from lakeweir.cloud.deploy.package.archives import zipped


class Index:
    def __init__(self, folder, patch):
        self.wheels, self.lock, self.cache = folder / "wheels", folder / "lock", folder / "cache"
        self.wheels.mkdir(parents=True)
        patch.setenv("WEIR_JOB_REQUIREMENTS", str(self.lock))
        patch.setenv("WEIR_CACHE_DIR", str(self.cache))
        patch.setenv("PIP_CONFIG_FILE", os.devnull)
        patch.setenv("PIP_NO_INDEX", "1")
        patch.setenv("PIP_FIND_LINKS", str(self.wheels))

    def publish(self, name, version, files, tags=("py3-none-any",), marker=""):
        """Each wheel also says which it is, in `NAME.tag`."""
        info, line = f"{name}-{version}.dist-info", f"{name}=={version}{marker}"
        about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        described = {
            f"{info}/METADATA": about.encode(),
            f"{info}/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
            f"{info}/RECORD": b"",
        }
        for tag in tags:
            wheel = zipped(files | described | {f"{name}.tag": f"{version} {tag}".encode()})
            (self.wheels / f"{name}-{version}-{tag}.whl").write_bytes(wheel)
            line += f" \\\n    --hash=sha256:{hashlib.sha256(wheel).hexdigest()}"
        with self.lock.open("a") as lock:
            print(line, file=lock)

    def close(self):
        shutil.rmtree(self.wheels)
