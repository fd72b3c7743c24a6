"""Runs test files with the standard library alone."""

import importlib
import os
import re
import sys
import unittest


def recording(result_class, report, file_of):
    """A kind of unittest result that also writes our report."""

    def identify(test):
        test = getattr(test, "test_case", test)  # A subtest counts for its test.
        if type(test).__module__ == "unittest.loader":  # It stands in for a module that would not import.
            return file_of(test), ""
        method = getattr(test, "_testMethodName", "runTest")
        # Doctests and failed class fixtures have no method of their own.
        return file_of(test), test.id() if method == "runTest" else f"{type(test).__name__}::{method}"

    def noting(method, event):
        def note(self, test, *details):
            report.write(*identify(test), event)
            getattr(result_class, method)(self, test, *details)

        return note

    def fail(test, error, kind=None):
        is_test = isinstance(test, unittest.TestCase)
        report.fail(*identify(test), error[1], kind if is_test else "load")

    class Recorder(result_class):
        startTest = noting("startTest", "started")
        stopTest = noting("stopTest", "finished")
        addSuccess = noting("addSuccess", "passed")
        addSkip = noting("addSkip", "skipped")
        addExpectedFailure = noting("addExpectedFailure", "skipped")
        addUnexpectedSuccess = noting("addUnexpectedSuccess", "skipped")

        def addError(self, test, error):
            fail(test, error)
            super().addError(test, error)

        def addFailure(self, test, error):
            fail(test, error, "assertion")
            super().addFailure(test, error)

        def addSubTest(self, test, subtest, error):
            if error is not None:
                fail(test, error)
            super().addSubTest(test, subtest, error)

    return Recorder


def module_name(path, top):
    return re.sub(r"(\.__init__)?\.py$", "", os.path.relpath(path, top).replace(os.sep, "."))


def import_file(file):
    """Imports it as discovery would: from the folder above its outermost package."""
    path = os.path.abspath(file)
    top = os.path.dirname(path)
    while os.path.exists(os.path.join(top, "__init__.py")) and top != os.path.dirname(top):
        # After `discover -s tests`, tests import their helpers by bare names, package or not.
        if os.path.basename(top) in ("test", "tests") and top not in sys.path:
            sys.path.append(top)
        top = os.path.dirname(top)
    with open(path, "rb") as source:
        if top == os.path.dirname(path) and re.search(rb"^from \.", source.read(), re.M):
            top = os.getcwd()
    name = module_name(path, top)
    sys.path.insert(0, top)
    # Two folders may each have a test file of this name.
    if getattr(sys.modules.get(name), "__file__", path) != path:
        del sys.modules[name]
    return importlib.import_module(name)


def probe():
    return "standard library"


def run(report, files):
    sys.argv = ["python -m unittest", *files]
    # As `python -m unittest` does, or a test that records a DeprecationWarning would see none.
    warnings = None if sys.warnoptions else "default"
    for file in files:
        os.chdir(report.folder)
        try:
            suite = unittest.defaultTestLoader.loadTestsFromModule(import_file(file))
        except unittest.SkipTest:
            report.write(file, "", "skipped")
        except (Exception, SystemExit) as error:
            report.fail(file, "", error, "load")
        else:
            result_class = recording(unittest.TextTestResult, report, lambda _: file)
            unittest.TextTestRunner(resultclass=result_class, warnings=warnings).run(suite)
    return True
