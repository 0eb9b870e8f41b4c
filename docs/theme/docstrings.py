"""Adapt two habits of numpydoc docstrings to the API reference."""

import re

import griffe


class Numpydoc(griffe.Extension):
    def on_instance(self, *, obj, **_):
        if not obj.docstring:
            return
        # Roles such as :func: would be printed as they are.
        text = re.sub(r":(?:class|func|meth|mod|attr|data):`~?", "`", obj.docstring.value)
        # The first of {"a", "b"} would be shown as the default, whatever the signature says.
        obj.docstring.value = re.sub(r"(?<= : )\{(.+?)\}", lambda found: found[1].replace(", ", " or "), text)
