"""How many tasks each branch of a family gets."""

from collections import Counter
from collections.abc import Mapping, Sequence

LARGEST_SHARE = 0.6


def shares(groups: Sequence[Sequence[str]], supply: Mapping[str, int], count: int) -> Counter[str]:
    """Up to `count` tasks, even between the groups and then within each, as far as the supply goes.

    Balance comes before number: where there is a choice, no group or branch gets more than its largest share.
    That cannot be asked of a count of one or three.
    """
    stocked = [found for group in groups if (found := [branch for branch in group if supply[branch]])]
    choices = [[branch] for group in stocked for branch in group]
    choices = (choices if choices[1:] else []) + (stocked if stocked[1:] else [])
    taken: Counter[str] = Counter()
    fair = taken.copy()

    def size(group: Sequence[str]) -> int:
        return sum(taken[branch] for branch in group)

    for total in range(1, count + 1):
        with_more = [group for group in stocked if any(taken[branch] < supply[branch] for branch in group)]
        if not with_more:
            break
        emptiest = min(with_more, key=size)
        taken[
            min((branch for branch in emptiest if taken[branch] < supply[branch]), key=taken.__getitem__)
        ] += 1
        if total == count < 4 or all(size(choice) / total <= LARGEST_SHARE for choice in choices):
            fair = taken.copy()
    return fair
