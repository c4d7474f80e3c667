"""How well people's ratings agree."""

from collections import Counter
from collections.abc import Sequence


def krippendorff_alpha(items: Sequence[Sequence[str]]) -> float | None:
    """For nominal ratings, given as each item's. None where no item has two, or all are the same."""
    rated = [Counter(ratings) for ratings in items if len(ratings) > 1]
    overall: Counter[str] = sum(rated, Counter())

    def unlike_pairs(counts: Counter[str]) -> float:
        return (counts.total() ** 2 - sum(count**2 for count in counts.values())) / (counts.total() - 1)

    return 1 - sum(map(unlike_pairs, rated)) / unlike_pairs(overall) if len(overall) > 1 else None


def majority(ratings: Sequence[str]) -> str | None:
    rating, votes = Counter(ratings).most_common(1)[0]
    return rating if 2 * votes > len(ratings) else None
