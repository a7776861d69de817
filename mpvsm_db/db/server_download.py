"""A program that installs conda-forge packages: `server_download.py PREFIX ALIAS SPEC...`.

It has a process to itself because it needs its own umask and event loop, and so that the
solver's memory is given back. The installed programs will look for their files under ALIAS.
"""

import asyncio
import os
import sys
from pathlib import Path

import platformdirs
import rattler


async def install_packages(prefix: str, alias: str, specs: list[str], cache: Path) -> None:
    """Solve `specs` for this machine and install them at `prefix`."""
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records,
        prefix,
        alternative_target_prefix=alias,
        cache_dir=cache / "packages",
        show_progress=False,
    )


if __name__ == "__main__":
    cache = platformdirs.user_cache_path("mpvsm")
    try:
        asyncio.run(install_packages(sys.argv[1], sys.argv[2], sys.argv[3:], cache))
    except Exception as error:  # rattler's exceptions share no base class
        sys.exit(str(error))
    # rattler's threads can crash an interpreter that is shutting down, and the work is done.
    os._exit(0)
