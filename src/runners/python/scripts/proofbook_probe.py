"""Checks that the runner starts, and that the project's packages resolve to the workspace."""

import contextlib
import io
import platform
import re
import sys
from importlib import machinery, metadata, util

from proofbook_imports import ROOT, SETTINGS, is_source_of


def probe(runner):
    for distribution in metadata.distributions():
        name = re.sub(r"[-_.]+", "-", distribution.metadata.get("Name") or "").lower()
        problem = name in SETTINGS["distributions"] and outside_import(distribution)
        if problem:
            sys.exit(f"{problem}, not from the workspace: the project needs an editable install")
    try:
        with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding="utf-8")):
            version = runner.probe()
    except Exception as error:
        sys.exit(f"{type(error).__name__}: {error}")
    print(f"{version} on Python {platform.python_version()}")


def outside_import(distribution):
    # An egg-info among the sources installs no copy, and lists the tests and the docs too.
    if is_source_of(ROOT, str(distribution.locate_file(""))):
        return None
    files = [file for file in distribution.files or [] if file.parts[0].split(".")[0].isidentifier()]
    modules = [file for file in files if file.suffix == ".py" and "editable" not in file.parts[0]]
    names = {file.parts[0].split(".")[0] for file in modules}
    names.update((distribution.read_text("top_level.txt") or "").split())
    homes = {}
    # The standard library has a `test` too, and no install could get ahead of it.
    for name in sorted(names - {"test"} - set(getattr(sys, "stdlib_module_names", ()))):
        spec = util.find_spec(name)
        places = spec and ([spec.origin] if spec.has_location else list(spec.submodule_search_locations or []))
        if places and not is_source_of(ROOT, places[0]):
            return f"`import {name}` loads from {places[0]}"
        homes[name] = list(spec.submodule_search_locations or []) if spec else []
    # The workspace's sources can't stand in for a copy whose compiled parts they lack.
    for file in files:
        if file.name.endswith(tuple(machinery.EXTENSION_SUFFIXES)) and homes.get(file.parts[0]):
            folder = "/".join([homes[file.parts[0]][0], *file.parts[1:-1]])
            if not machinery.PathFinder.find_spec(file.name.split(".")[0], [folder]):
                return f"{file} loads from {distribution.locate_file('')}"
    return None
