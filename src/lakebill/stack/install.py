"""The local runtime's programs: the user's own where they will do, else a per-user cache."""

import asyncio
import hashlib
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock

from lakebill.errors import LakebillError
from lakebill.stack.runtime import Progress
from lakebill.stack.sources import Versions
from lakebill.units import GIB, format_bytes

TRINO_PLUGINS = ("iceberg", "http-event-listener", "password-authenticators")
TRINO_UNPACKING_BYTES = 2 * GIB
MAVEN_GET = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:get"


def default_cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lakebill"


@dataclass(frozen=True)
class Installer:
    cache_dir: Path
    versions: Versions
    progress: Progress

    def weed(self) -> Path:
        version = self.versions.of("seaweedfs")
        own = shutil.which("weed")
        if own and _is_at_least(version, [own, "version"], r"version \S+ (\d+\.\d+)"):
            return Path(own)
        return self._conda(f"seaweedfs-{version}", f"seaweedfs=={version}") / "bin" / "weed"

    def java(self) -> Path:
        for folder in (os.environ.get("JAVA_HOME", "") + "/bin", None):
            own = shutil.which("java", path=folder)
            if own and _is_at_least(self.versions.of("java"), [own, "-version"], r'version "(\d+)'):
                return Path(own)
        return self._java_and_maven() / "lib" / "jvm" / "bin" / "java"

    def trino(self, *more_plugins: str) -> Path:
        """A folder with `lib/` and the plugins in use."""
        name = f"trino-{self.versions.of('trino')}-sqlite-{self.versions.of('sqlite_jdbc')}"
        install = partial(self._install_trino, (*TRINO_PLUGINS, *more_plugins))
        return self._once("-".join([name, *more_plugins]), install)

    def _once(self, name: str, install: Callable[[Path], None]) -> Path:
        """Conda packages record their own path, so a marker, not a rename, says "complete"."""
        folder = self.cache_dir / name
        marker = folder / ".installed"
        self.cache_dir.mkdir(parents=True, exist_ok=True)
        with FileLock(self.cache_dir / f"{name}.lock"):
            if not marker.exists():
                shutil.rmtree(folder, ignore_errors=True)
                install(folder)
                marker.touch()
        return folder

    def _java_and_maven(self) -> Path:
        version = self.versions.of("java")
        return self._conda(f"java-{version}", f"openjdk={version}", "maven")

    def _conda(self, name: str, *specs: str) -> Path:
        async def solve_and_install(prefix: Path, downloads: Path) -> None:
            import rattler

            records = await rattler.solve(
                ["conda-forge"],
                specs,
                gateway=rattler.Gateway(cache_dir=downloads / "index"),
                virtual_packages=rattler.VirtualPackage.detect(),
            )
            size = format_bytes(sum(record.size or 0 for record in records))
            self.progress(f"Installing {name} ({size}) into {self.cache_dir}, once")
            await rattler.install(records, prefix, cache_dir=downloads, show_progress=False)

        def install(prefix: Path) -> None:
            with tempfile.TemporaryDirectory(dir=self.cache_dir) as downloads:
                try:
                    asyncio.run(solve_and_install(prefix, Path(downloads)))
                except Exception as error:  # rattler's errors share no narrower base
                    raise LakebillError(
                        f"Could not install {' and '.join(specs)} from conda-forge: "
                        f"{_one_line(str(error))}. Check the network and stack/versions.env, or "
                        "put that program on PATH yourself, then run `lakebill up` again."
                    ) from error

        return self._once(name, install)

    def _install_trino(self, plugins: tuple[str, ...], folder: Path) -> None:
        version = self.versions.of("trino")
        if (free_bytes := shutil.disk_usage(self.cache_dir).free) < TRINO_UNPACKING_BYTES:
            raise LakebillError(
                f"Unpacking Trino takes {format_bytes(TRINO_UNPACKING_BYTES)}, and "
                f"{self.cache_dir} has {format_bytes(free_bytes)} free. Make room, or set "
                "LAKEBILL_STACK__CACHE_DIR to a folder on another disk."
            )
        self.progress(f"Installing Trino {version} (about 800 MiB) into {self.cache_dir}, once")
        with tempfile.TemporaryDirectory(dir=self.cache_dir) as name:
            scratch = Path(name)
            archive = self._maven(scratch, "io.trino", "trino-server", version, "tar.gz")
            _verify(archive, self.versions.get(f"LAKEBILL_TRINO_{version}_SHA256"))
            driver_version = self.versions.of("sqlite_jdbc")
            driver = self._maven(scratch, "org.xerial", "sqlite-jdbc", driver_version, "jar")
            self.progress("Unpacking Trino")
            # Its jars are hard links across plugins, so unpacking all beats picking members.
            with tarfile.open(archive) as tar:
                tar.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
                tar.extractall(scratch)
            (folder / "plugin").mkdir(parents=True)
            for part in ("lib", *(f"plugin/{plugin}" for plugin in plugins)):
                (scratch / f"trino-server-{version}" / part).rename(folder / part)
            driver.rename(folder / "plugin" / "iceberg" / driver.name)

    def _maven(self, scratch: Path, group: str, artifact: str, version: str, kind: str) -> Path:
        """Maven follows the user's own mirrors, proxies and certificates."""
        maven, environment = shutil.which("mvn"), dict(os.environ)
        if maven is None:
            prefix = self._java_and_maven()
            maven, environment["JAVA_HOME"] = str(prefix / "bin/mvn"), str(prefix / "lib/jvm")
        folder = scratch.joinpath("maven", *group.split("."), artifact, version)
        command = [
            *(maven, "--batch-mode", "--quiet", "--strict-checksums", MAVEN_GET),
            f"-Dmaven.repo.local={scratch / 'maven'}",
            f"-Dartifact={group}:{artifact}:{version}:{kind}",
            "-Dtransitive=false",
        ]
        with subprocess.Popen(
            command,
            cwd=scratch,
            env=environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as download:
            while True:
                try:
                    output, _ = download.communicate(timeout=5)
                    break
                except subprocess.TimeoutExpired:
                    if size_bytes := sum(path.stat().st_size for path in folder.glob("*")):
                        self.progress(f"  {artifact}: {format_bytes(size_bytes)} so far")
        if download.returncode:
            cause = _one_line(output.replace("[ERROR]", "").partition("-> [Help")[0])
            raise LakebillError(
                f"Could not download {artifact} {version} with Maven: {cause}. Check the network "
                "and stack/versions.env (a proxy or mirror goes in ~/.m2/settings.xml, a private "
                "trust store in MAVEN_OPTS), then run `lakebill up` again."
            )
        return folder / f"{artifact}-{version}.{kind}"


def _verify(archive: Path, sha256: str | None) -> None:
    with archive.open("rb") as file:
        if sha256 and hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise LakebillError(
                f"The download of {archive.name} does not match its SHA-256 in "
                "stack/versions.env, and was discarded. Run `lakebill up` again; if this repeats, "
                "check the mirror in ~/.m2/settings.xml."
            )


def _is_at_least(version: str, command: list[str], pattern: str) -> bool:
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    found = re.search(pattern, answer.stdout + answer.stderr)
    return found is not None and _numbers(found[1]) >= _numbers(version)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _one_line(text: str) -> str:
    uncoloured = re.sub(r"\x1b\[[\d;]*m", "", text)
    return textwrap.shorten(uncoloured, 700).rstrip(".")
