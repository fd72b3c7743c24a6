"""Runs the project's own `manage.py test`, and listens to the unittest result that it makes."""

import os
import re
import runpy
import sys
import unittest
from pathlib import Path

from proofbook_imports import ROOT, is_source_of
from proofbook_unittest import module_name, recording


def manage(*arguments):
    sys.argv = ["manage.py", *arguments]
    sys.path.insert(0, os.getcwd())
    try:
        runpy.run_path("manage.py", run_name="__main__")
    except SystemExit as ending:
        return ending.code


def probe():
    # The help text needs the settings and every installed application, but no database.
    code = manage("test", "--help")
    if code:
        sys.exit(code)
    import django

    return django.get_version()


def own_applications():
    """Their names by their folders, innermost first. Known only once the settings are loaded."""
    from django.apps import apps

    folders = {Path(app.path).resolve(): app.name for app in apps.get_app_configs() if is_source_of(ROOT, app.path)}
    return sorted(folders.items(), reverse=True)


def label_of(file):
    """Models load only under their application's name, which need not follow the path, as in `apps/store`."""
    path = Path(file).resolve()
    for folder, name in own_applications():
        if folder in path.parents:
            return name + module_name(path, folder.parent)[len(folder.name) :]
    return module_name(path, Path.cwd())


def undiscovered_files():
    """The applications' tests that a bare `manage.py test` misses, because it enters only packages."""
    here = Path.cwd()
    return [
        str(file)
        for folder, _ in own_applications()
        if not all((step / "__init__.py").exists() for step in [folder, *folder.parents] if here in step.parents)
        for file in sorted(folder.rglob("test*.py"))
    ]


def run(report, files):
    from django.core.management.commands.test import Command

    labels = {}
    results = []
    handle = Command.handle

    def handle_with_labels(command, *defaults, **options):
        labels.update((label_of(file), file) for file in files or undiscovered_files())
        rest = [] if files else defaults or (["."] if labels else [])
        return handle(command, *rest, *labels, **options)

    def file_of(test):
        module = type(test).__module__
        if module == "unittest.loader":  # Named after the module that would not import, or a part of its name.
            name = test._testMethodName
            named = (file for label, file in labels.items() if f".{name}." in f".{label}.")
            return next(named, name.replace(".", os.sep) + ".py")
        if module == "unittest.suite":  # As in "setUpClass (shop.tests.CartTests)".
            owner = re.sub(r".*\(|\)", "", test.id())
            module = owner if owner in sys.modules else owner.rpartition(".")[0]
        return getattr(sys.modules.get(module), "__file__", "manage.py")

    def make_result(runner):
        results.append(runner)
        return recording(runner.resultclass, report, file_of)(runner.stream, runner.descriptions, runner.verbosity)

    unittest.TextTestRunner._makeResult = make_result
    Command.handle = handle_with_labels
    # A project's own `test` command may never reach Django's, so it gets labels too.
    manage("test", "--noinput", *(module_name(file, ".") for file in files))
    return bool(results)
