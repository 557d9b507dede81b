"""The wording of titles in the ICD-10-CM index, reduced to words that a text must contain."""

import re
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice, product

_MOST_SPELLINGS = 4
_INESSENTIAL = re.compile(
    r"\([^()]*\)|\[[^\[\]]*\]|\bNEC\b|\bNOS\b|\bnot elsewhere classified\b| - (?:omit|code|see) .*"
)
_LINK = re.compile(r"(?:(?:due to|with|without|in|on|of|by|from|following) )?")


@lru_cache(maxsize=4096)
def bare_title(title: str) -> str:
    """A title less its non-essential modifiers and its instructions to the coder."""
    parts = (" ".join(part.split()) for part in _INESSENTIAL.sub(" ", title).split(", "))
    return ", ".join(filter(None, parts)).rstrip(",")


def spellings(title: str) -> list[str]:
    """The titles that one stands for.

    A comma may part spellings ("Abdomen, abdominal") or add a qualifier ("heart, congenital").
    Words that look alike are taken as spellings, as are the members of a list of single words.
    """
    if "," not in title and " or " not in title:
        return [title]
    return _spellings(title)


@lru_cache(maxsize=2**14)  # The terms and the tree of an index each ask for all its titles.
def _spellings(title: str) -> list[str]:
    link = match[0] if (match := _LINK.match(title)) else ""
    parts = re.split(r",? or |, ", title.removeprefix(link))
    groups = [[parts[0]]]
    for part in parts[1:]:
        if _alike(groups[-1][0], part):
            groups[-1].append(part)
        else:
            groups.append([part])
    is_list = " or " in title or len(groups) > 2
    if is_list and not any(" " in part for part in parts):
        groups = [parts]
    elif " or " in title:
        # In "Korsakov's disease, psychosis or syndrome" the first word belongs to all three.
        shared, _, first = parts[0].rpartition(" ")
        if any(" " in part for part in parts[1:]):
            return [title]
        link, groups = f"{link}{shared} ", [[first, *parts[1:]]]
    return [link + ", ".join(words) for words in islice(product(*groups), _MOST_SPELLINGS)]


def _alike(one: str, other: str) -> bool:
    one, other = one.lower()[:60], other.lower()[:60]
    return one.count(" ") == other.count(" ") and (
        (" " not in one and one[:4] == other[:4])
        or SequenceMatcher(None, one, other).ratio() >= (0.6 if one[:1] == other[:1] else 0.7)
    )
