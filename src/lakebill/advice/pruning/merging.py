"""One finding for one fix, however many shapes it mends."""

from collections.abc import Iterator
from dataclasses import replace
from functools import wraps

from lakebill.advice.estate import Estate
from lakebill.advice.finding import Draft, Rule


def once_each(rule: Rule) -> Rule:
    """A tile on two catalogs, or a model in two schemas, is several shapes of one file."""

    @wraps(rule)
    def merged(estate: Estate) -> Iterator[Draft]:
        drafts: dict[object, Draft] = {}
        for draft in rule(estate):
            key = (draft.subject, draft.patch or tuple(draft.steps))
            if first := drafts.get(key):
                draft = replace(
                    first,
                    effects=[*first.effects, *draft.effects],
                    about=[*first.about, *draft.about],
                )
            drafts[key] = draft
        yield from drafts.values()

    return merged
