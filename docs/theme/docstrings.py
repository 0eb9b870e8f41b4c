"""Adapt some habits of numpydoc docstrings to the API reference."""

import re

import griffe

SEVERAL_NAMES = re.compile(r"(?m)^\*?\w+(, \*?\w+)+(?= : |\n    )")


class Numpydoc(griffe.Extension):
    def on_instance(self, *, obj, **_):
        if not obj.docstring:
            return
        # Roles such as :func: would be printed as they are.
        text = re.sub(r":(?:class|func|meth|mod|attr|data):`~?", "`", obj.docstring.value)
        # The first of {"a", "b"} would be shown as the default, whatever the signature says.
        text = re.sub(r"(?<= : )\{(.+?)\}", lambda found: found[1].replace(", ", " or "), text)
        # As a type, array-like would be read as a subtraction.
        text = re.sub(r"(?m)^\S.* : .*", lambda found: found[0].replace("array-like", "array_like"), text)
        # "low, high : float" would be split, and each name given the whole description. A no-break space
        # keeps the names together.
        obj.docstring.value = SEVERAL_NAMES.sub(
            lambda found: found[0].replace(", ", ",\N{NO-BREAK SPACE}"), text
        )
