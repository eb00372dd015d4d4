"""An EHR as it stood at some earlier time."""

from dataclasses import replace
from datetime import datetime

from medagent_ehr.instants import milliseconds
from medagent_ehr.protocol import Ehr, Page, Wrapper
from medagent_ehr.query import Query, escape
from medagent_ehr.resources import Resource


class Horizon(Wrapper):
    def __init__(self, inner: Ehr, now: datetime) -> None:
        super().__init__(inner)
        self._now = milliseconds(now)

    async def search(self, query: Query) -> Page:
        return await self.inner.search(replace(query, known_at=self._now))

    async def read(self, kind: str, id: str) -> Resource | None:
        page = await self.search(Query(kind, (("_id", escape(id)),)))
        return next(iter(page.resources), None)
