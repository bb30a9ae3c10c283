"""Choosing the few lines of a long text that show why it matched."""

REACH = 160
LEAD = 50
LENGTH = 260
MOST_LOOKS = 20


def densest(text: str, sought: dict[str, tuple[str, float]]) -> tuple[float, int]:
    """The weight and start of the best stretch. Each string has a term, which counts once, and a weight."""
    marks = []
    for string, (term, weight) in sought.items():
        at = -1
        for _ in range(MOST_LOOKS):
            if (at := text.find(string, at + 1)) < 0:
                break
            marks.append((at, weight, term))
    marks.sort()
    best = (0.0, 0)
    for number, (start, _, _) in enumerate(marks):
        near = {term: weight for at, weight, term in marks[number : number + 12] if at - start <= REACH}
        if (weight := sum(near.values())) > best[0]:
            best = weight, start
    return best


def passage(text: str, at: int) -> str:
    """The words from a little before a position, starting with its sentence if that is near."""
    first = 0 if len(text) <= LENGTH else max(0, at - LEAD)
    if first:
        sentence = text.rfind(". ", max(0, at - 2 * LEAD), at)
        first = sentence + 2 if sentence >= 0 else text.find(" ", first, at) + 1 or first
    return f"{'…' * (first > 0)}{text[first : first + LENGTH].strip()}{'…' * (first + LENGTH < len(text))}"
