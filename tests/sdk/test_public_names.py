"""The names of the package `vosmeter`."""

import inspect
import subprocess
import sys

import vosmeter
from vosmeter import _public


def test_each_name_is_the_one_that_type_checkers_see_and_says_what_it_is():
    assert vosmeter.__all__ == sorted(_public.__all__)
    for name in vosmeter.__all__:
        found = getattr(vosmeter, name)
        assert found is getattr(_public, name), name
        # A dataclass without a docstring gets its signature for one.
        assert inspect.getdoc(found) and not inspect.getdoc(found).startswith(f"{name}("), name


def test_a_name_imports_only_what_it_needs():
    code = "import sys, vosmeter; vosmeter.evaluate; print({'click', 'vosmeter.reports'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
