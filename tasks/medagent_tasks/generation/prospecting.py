"""Search the mornings for one family's tasks, until each branch has its share or seems to have no more."""

from bisect import bisect
from collections import Counter
from itertools import accumulate

from medagent_ehr.cohorts.dice import Dice
from medagent_tasks.generation.balance import shares
from medagent_tasks.generation.drafting import Draft, Drafter, Unfit
from medagent_tasks.generation.mornings import Pile
from medagent_tasks.generation.recipes import Recipe

PATIENCE = 40
"""Fruitless tries in a row after which a branch is given up, once every pile has been tried."""


class Prospector:
    def __init__(self, recipe: Recipe, drafter: Drafter, piles: list[Pile], dice: Dice) -> None:
        self.found: dict[str, list[Draft]] = {branch: [] for branch in recipe.branches}
        self.given_up: set[str] = set()
        self.unfit: Counter[str] = Counter()
        self.tries = 0
        self._recipe = recipe
        self._drafter = drafter
        self._piles = piles
        self._dice = dice
        self._gists: set[str] = set()

    async def take(self, count: int) -> list[Draft]:
        """Up to so many, balanced."""
        while True:
            hoped = {
                name: len(found) if name in self.given_up else count for name, found in self.found.items()
            }
            wanted = shares(self._recipe.groups, hoped, count)
            # The scarcest first, since the others are found along the way.
            short = [branch for branch in wanted if len(self.found[branch]) < wanted[branch]]
            if not short:
                break
            branch = min(short, key=lambda branch: len(self.found[branch]))
            await self._seek(branch, wanted[branch])
        if self._recipe.items and set(wanted) == {"none"}:  # Then one answer, with no look, would do for all.
            return []
        return [draft for branch, share in wanted.items() for draft in self.found[branch][:share]]

    async def _seek(self, branch: str, share: int) -> None:
        misses = 0
        while len(self.found[branch]) < share:
            if not self._piles or misses == PATIENCE:
                self.given_up.add(branch)
                return
            least_tried = min(self._piles, key=lambda pile: pile.tries)
            is_new = not least_tried.tries
            if await self._try((misses % 2 == 0 and self._promising(branch)) or least_tried) == branch:
                misses = 0
            elif not (is_new and misses % 2):
                misses += 1

    def _promising(self, branch: str) -> Pile | None:
        """One of the piles that have given this branch, by how often, and by how many patients it holds."""
        piles = [pile for pile in self._piles if pile.hits[branch]]
        odds = list(accumulate(len(pile.charts) * (pile.hits[branch] / pile.tries) ** 2 for pile in piles))
        return piles[bisect(odds, self._dice.fraction() * odds[-1], hi=len(piles) - 1)] if piles else None

    async def _try(self, pile: Pile) -> str | None:
        """The branch of the new task that a morning gives, if it gives one."""
        timeline, now = pile.draw(self._dice)
        self.tries += 1
        if not pile.charts:
            self._piles = [other for other in self._piles if other is not pile]
        try:
            draft = await self._drafter.draft(timeline, now)
        except Unfit as reason:
            self.unfit[str(reason)] += 1
            return None
        if draft.gist in self._gists:
            return None
        self._gists.add(draft.gist)
        self.found[draft.branch].append(draft)
        pile.hits[draft.branch] += 1
        return draft.branch
