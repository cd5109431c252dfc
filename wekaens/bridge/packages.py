"""Weka's add-on packages: only those that a user names, and never from the network."""

import csv
import hashlib
import os
import re
import shutil
import threading
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from wekaens.base import limits
from wekaens.base.errors import InputError, option
from wekaens.base.parameters import listed
from wekaens.bridge.handles import private_field
from wekaens.bridge.installs import weka_jar
from wekaens.bridge.jvm import JavaObject, java, java_errors

_DESCRIPTION = "Description.props"


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    # Of its jars, since a jar that is built again need not get a new version.
    digest: str
    classes: frozenset[str]
    needs: tuple[str, ...]
    jars: tuple[Path, ...]
    source: Path

    @property
    def identity(self) -> str:
        return f"{self.version} ({self.digest[:12]})"


_loaded: dict[str, Package] = {}
_lock = threading.Lock()


def class_named(name: str) -> JavaObject:
    """Of Weka or of a loaded package. JPype itself cannot see a package's classes."""
    return java("weka.core.WekaPackageClassLoaderManager").forName(name, False)


def locate_package(given: str, folder: Path = Path()) -> Path:
    """A folder, zip or jar; or by name, one that Weka's package manager has installed."""
    path = folder / Path(given).expanduser()
    installed = Path(os.environ.get("WEKA_HOME") or Path.home() / "wekafiles", "packages", given)
    for place in (path, installed):
        if place.is_file() or (place / _DESCRIPTION).is_file():
            return place.resolve()
    raise InputError(
        f"There is no Weka package at {path} or in {installed.parent}. Give its folder, zip or "
        "jar, or install it with Weka's package manager."
    )


def load_package(source: Path) -> Package:
    with _lock:
        try:
            package, folder = _read(source)
        except (OSError, zipfile.BadZipFile) as error:
            raise InputError(f"{source} is no Weka package ({error}). Copy it again.") from error
        if package.name not in _loaded:
            with java_errors(f"Loading the package {source}", InputError):
                copy = shutil.copytree(
                    folder, Path(_lasting_folder().name, "packages", package.name)
                )
                _add_class_loader(copy, package.needs)
            _loaded[package.name] = package
        if _loaded[package.name].digest != package.digest:
            raise InputError(
                f"Another version of the package {package.name} is loaded, and Java cannot "
                "unload it. Start a new process."
            )
        return _loaded[package.name]


def _add_class_loader(folder: Path, needs: Iterable[str]) -> None:
    """Weka looks for the package's description under its own name in the packages' home."""
    # It would ask its online repository about each dependency there, so it hears of them after.
    description = folder / _DESCRIPTION
    description.chmod(0o600)
    description.write_bytes(description.read_bytes() + b"\n\nDepends=weka (>=3.7.1)\n")
    catalogue, file = java("weka.core.WekaPackageManager"), java("java.io.File")
    manager = catalogue.getUnderlyingPackageManager()
    home = manager.getPackageHome()
    manager.setPackageHome(file(str(folder.parent)))
    try:
        loaders = java("weka.core.WekaPackageClassLoaderManager").getWekaPackageClassLoaderManager()
        loader = loaders.addPackageToClassLoader(file(str(folder)))
        field = private_field(
            "weka.core.WekaPackageLibIsolatingClassLoader", "m_packageDependencies"
        )
        for name in set(needs) - {"weka"}:
            field.get(loader).add(name)
    finally:
        manager.setPackageHome(home)


def _plain_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", text)


def _read(source: Path) -> tuple[Package, Path]:
    folder = source
    if source.is_file():
        folder = Path(_lasting_folder().name, hashlib.sha256(source.read_bytes()).hexdigest()[:16])
        if not folder.exists():
            _unpack(source, folder)
        folder = next((path.parent for path in sorted(folder.rglob(_DESCRIPTION))), folder)
    text = (folder / _DESCRIPTION).read_text(encoding="latin-1").replace("\\\n", "")
    about = dict(re.findall(r"^(\w+)\s*=\s*(.*?)\s*$", text, re.MULTILINE))
    jars = (*sorted(folder.glob("*.jar")), *sorted(folder.glob("lib/*.jar")))
    if not jars:
        raise InputError(f"The package {source} holds no jar. Give one that has been built.")
    digest, classes = hashlib.sha256(), set()
    for jar in jars:
        digest.update(jar.read_bytes())
        with zipfile.ZipFile(jar) as archive:
            names = (name for name in archive.namelist() if name.endswith(".class"))
            classes |= {name.removesuffix(".class").replace("/", ".") for name in names}
    package = Package(
        name=_plain_name(about.get("PackageName", folder.name)),
        version=about.get("Version", "unknown"),
        digest=digest.hexdigest(),
        classes=frozenset(classes),
        needs=tuple(re.findall(r"(?:^|,)\s*([\w-]+)", about.get("Depends", ""))),
        jars=(source,) if source.suffix.lower() == ".jar" else jars if folder == source else (),
        source=source,
    )
    return package, folder


def _unpack(source: Path, folder: Path) -> None:
    with zipfile.ZipFile(source) as archive:
        limits.UNPACKED_BYTES.check(
            sum(entry.file_size for entry in archive.infolist()), str(source)
        )
        if source.suffix.lower() != ".jar":
            archive.extractall(folder)
            return
    folder.mkdir()
    shutil.copy(source, folder / "package.jar")
    about = f"PackageName={_plain_name(source.stem)}\nVersion=0.0.0\nDepends=weka (>=3.7.1)\n"
    (folder / _DESCRIPTION).write_text(about, encoding="ascii")


def packages_of(texts: Iterable[str]) -> dict[str, str]:
    """The loaded packages whose classes these texts name, and those that they depend on."""
    words = {word for text in texts for word in re.findall(r"[\w.$]+", text)} if _loaded else set()
    names = [name for name, package in _loaded.items() if words & package.classes]
    for name in names:  # it grows as it goes
        names += [other for other in _loaded[name].needs if other in _loaded and other not in names]
    return {name: _loaded[name].identity for name in sorted(names)}


def required(identities: Mapping[str, str], by: str) -> list[Package]:
    """These packages, which must have been loaded in these very versions."""
    for name, identity in identities.items():
        if name not in _loaded or _loaded[name].identity != identity:
            found = f", not {_loaded[name].identity}" if name in _loaded else ""
            raise InputError(
                f"{by} needs the Weka package {name} {identity}{found}. Name it with "
                f"{option('packages')}."
            )
    return [_loaded[name] for name in identities]


def well_known_package(class_name: str) -> str | None:
    """The public package that has a class of this name, by the wrapper's list."""
    rows = csv.reader(weka_jar().with_name("pkg_suggestions.csv").read_text("utf-8").splitlines())
    short = class_name.rpartition(".")[2].lower()
    having = [row[0] for row in rows if row and row[-1].rpartition(".")[2].lower() == short]
    return min(having, key=len, default=None)


@cache
def _lasting_folder() -> "TemporaryDirectory[str]":
    """Java reads a package's jars for as long as it runs."""
    return TemporaryDirectory(prefix="wekaens-", ignore_cleanup_errors=True)


def load_packages(given: Iterable[str | PathLike[str]], folder: Path = Path()) -> list[Package]:
    return [load_package(locate_package(name, folder)) for name in listed(given)]
