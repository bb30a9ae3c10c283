"""The marks that stand where secrets stood."""

from backtrail.model import MASK_OPEN


def kinds_in(text: str) -> list[str]:
    """The kinds of the masks in text that has been masked, sorted, each once."""
    heads = (part[:40].partition("]") for part in text.split(MASK_OPEN)[1:])
    return sorted({kind for kind, closed, _ in heads if closed and kind.islower() and kind.replace("-", "").isalnum()})
