"""The methods by name, each loaded only when it is asked for."""

from dataclasses import fields
from pkgutil import resolve_name
from typing import Any, cast

from cotag.context.method import Method
from cotag.errors import CotagError

METHODS = {
    "auto": "cotag.context.auto.method:Auto",
    "sd": "cotag.context.diffusers:SD",
    "dasd": "cotag.context.diffusers:DASD",
    "nb": "cotag.context.multi_concept:BinnedBayes",
    "logistic": "cotag.context.multi_concept:Logistic",
    "svm-linear": "cotag.context.multi_concept:LinearSVM",
    "svm-rbf": "cotag.context.multi_concept:RbfSVM",
}


def method_class(name: str) -> Any:
    """The dataclass of a method."""
    if name not in METHODS:
        raise CotagError(f'there is no method "{name}"; choose from {", ".join(METHODS)}')
    return resolve_name(METHODS[name])


def option_names(name: str) -> list[str]:
    """The options that a method takes."""
    return [field.name for field in fields(method_class(name))]


def make_method(name: str, **options: Any) -> Method:
    """A method with these options, and its defaults for the rest."""
    known = option_names(name)
    if unknown := [option for option in options if option not in known]:
        raise CotagError(f"{name} has no option {unknown[0]}; its options are {', '.join(known)}")
    return cast(Method, method_class(name)(**options))
