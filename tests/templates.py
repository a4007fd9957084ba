"""Fill a store once, and give each test that asks for it a copy."""

import inspect
from collections import defaultdict
from pathlib import Path

import pytest

from wordstill import db

_FUNCTIONS = defaultdict(dict)  # By the fixture's name, and then by the file or folder in which it is seen.
_THE_STORE = object()


def template(function=None, *, autouse=False):
    """Make a fixture that fills `store` only once. Each test's database starts as a copy of the result.

    Beside `store`, the function may take other templates, and fixtures that outlast a test, such as
    `tiny_model`. All tests get the same return value, so they must not change it. If it returns `store`,
    each gets its own.
    """
    if function is None:
        return lambda function: template(function, autouse=autouse)
    file = Path(inspect.getfile(function)).resolve()
    _FUNCTIONS[function.__name__][file.parent if file.name == "conftest.py" else file] = function

    def fixture(request, store, templates):
        result = templates.built_for(request)[1][function.__name__]
        return store if result is _THE_STORE else result

    fixture.__doc__ = function.__doc__
    return pytest.fixture(fixture, name=function.__name__, autouse=autouse)


class Templates:
    """Builds a database for each sequence of templates that a test asks for."""

    def __init__(self, databases):
        self._databases, self._built = databases, {(): ("wordstill", {})}

    def built_for(self, request):
        """Return the name of the database that a test starts from, and what its templates returned."""
        return self._build(tuple(dict.fromkeys(_in_order(request.fixturenames, request.path))), request)

    def _build(self, functions, request):
        if functions not in self._built:
            earlier, results = self._build(functions[:-1], request)
            name, function = self._databases.create(f"TEMPLATE {earlier}"), functions[-1]
            with db.open_store(self._databases.url(name)) as store:
                known = {key: store if value is _THE_STORE else value for key, value in results.items()}
                known["store"] = store
                wanted = inspect.signature(function).parameters
                result = function(
                    *(known[key] if key in known else request.getfixturevalue(key) for key in wanted)
                )
            results = results | {function.__name__: _THE_STORE if result is store else result}
            self._built[functions] = name, results
        return self._built[functions]


def _in_order(names, path):
    """Yield the templates among these fixtures, each after those that it takes."""
    for name in names:
        nearest = (_FUNCTIONS[name].get(place) for place in (path, *path.parents) if name in _FUNCTIONS)
        if function := next(filter(None, nearest), None):
            yield from _in_order(inspect.signature(function).parameters, path)
            yield function
