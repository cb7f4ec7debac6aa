"""Installs a built package, tests it, upgrades it and uninstalls it: `sudo python3 -m installer.try_out windows|linux`.

That happens in a small Debian 13 of its own, which has Wine 10 and no Python, as an ordinary user with no network.
Entering it needs root. Pictures of its screen are left in dist/.
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from installer import parts

HERE = Path(__file__).parent
PACKAGES = {"windows": parts.WINDOWS_INSTALLER, "linux": parts.LINUX_BUNDLE}
DEBIAN = (
    "wine,wine64,fonts-dejavu-core,fonts-liberation,libxext6,libxrender1,libfontconfig1,libgl1,libegl1,"
    "xvfb,xauth,xdotool,x11-apps,netpbm,desktop-file-utils,shared-mime-info"
)
USER = 1000
# The mounts and every process end with the namespaces.
ENTER = f"""
mount -t proc proc "$1/proc"
mount -t tmpfs tmpfs "$1/tmp"
mount -t tmpfs tmpfs "$1/dev/shm"
mkdir -m 1777 "$1/tmp/.X11-unix"
mount --bind "$2" "$1/home"
chroot --userspec {USER}:{USER} "$1" env -i HOME=/home LANG=C.UTF-8 PATH=/usr/bin \
    xvfb-run --server-args "-screen 0 1366x768x24 -fbdir /tmp" bash /home/check.sh
"""


def _make_debian(folder: Path) -> None:
    parts.run("debootstrap", "--variant=minbase", f"--include={DEBIAN}", "trixie", folder)
    parts.run("chroot", folder, "useradd", "--uid", str(USER), "--home-dir", "/home", "engineer")


def try_out(system: str) -> None:
    parts.require("uv", "debootstrap", "unshare", "chroot")
    if not PACKAGES[system].exists():
        sys.exit(f"Build the package first: python3 -m installer.{system}")
    debian = parts.cached("debian", [DEBIAN], _make_debian)
    with TemporaryDirectory() as name:
        home = Path(name)
        shutil.chown(home, USER, USER)
        for file in (PACKAGES[system], HERE / system / "check.sh", HERE / "checking.sh"):
            shutil.copy(file, home)
        shutil.copy(parts.ROOT / "resources" / "examples" / "one-laboratory.xlsx", home / "Prüfung 1.xlsx")
        shutil.copy(parts.ROOT / "tests" / "core" / "importing" / "legacy.xls", home)
        parts.run(parts.tools() / "bin" / "python", HERE / "samples.py", folder=home)
        try:
            parts.run("unshare", "--mount", "--net", "--pid", "--kill-child", "sh", "-ec", ENTER, "sh", debian, home)
        finally:
            for picture in home.glob("*.png"):
                shutil.copy(picture, parts.DIST / f"{system}-{picture.name}")
    print(f"{PACKAGES[system].name} passed.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python3 -m installer.try_out", description="Install and test a built package.")
    parser.add_argument("system", choices=PACKAGES)
    try_out(parser.parse_args().system)
