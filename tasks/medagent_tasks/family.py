"""A family of tasks: its parameters, its wording, and what is right."""

import pkgutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from importlib import import_module
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from medagent_ehr.protocol import Ehr
from medagent_tasks import families
from medagent_tasks.expectation import Expectation
from medagent_tasks.task import Task


class Params(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class OnePatient(Params):
    mrn: str = Field(min_length=1)


class Wording(NamedTuple):
    instruction: str
    context: str


P = TypeVar("P", bound=Params)


@dataclass(frozen=True)
class Family(Generic[P]):
    """The `FAMILY` of the module `medagent_tasks.families.NAME`."""

    kind: Literal["query", "action"]
    params: type[P]
    word: Callable[[P], Wording]
    expect: Callable[[P, Ehr, datetime], Awaitable[Expectation]]


@cache
def family_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(families.__path__)]


@cache
def family(name: str) -> Family[Any]:
    found: Family[Any] = import_module(f"{families.__name__}.{name}").FAMILY
    return found


def new_task(id: str, name: str, params: Params, now: datetime) -> Task:
    instruction, context = family(name).word(params)
    return Task(
        id=id,
        family=name,
        params=params.model_dump(mode="json"),
        now=now.isoformat(),
        instruction=instruction,
        context=f"The time now is {now.isoformat()}. {context}",
    )
