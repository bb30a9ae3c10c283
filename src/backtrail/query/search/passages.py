"""Choosing the few lines of a long text that show why it matched."""

from backtrail.store.tokenizer import ascii_words_of, words_of

REACH = 160
LEAD = 50
LENGTH = 260
MOST_LOOKS = 20


class WordLocator:
    """Finds a question's words in a text. `weights` gives each form's word and weight."""

    def __init__(self, weights: dict[str, tuple[str, float]], literals: list[str]) -> None:
        self.weights = weights
        # The parts of an identifier, and single characters of Chinese, are inside other words.
        self.inside = {
            word: (word, weights[word][1] / 2)
            for word, _ in weights.values()
            if word in weights and len(word.encode()) > 2
        }
        top = max((weight for _, weight in weights.values()), default=1)
        self.as_typed = {literal: (f'"{literal}', top) for literal in literals}
        self.cut = ascii_words_of if all(map(str.isascii, weights)) else words_of

    def spot(self, text: str) -> tuple[float, int]:
        """The weight and start of the stretch that holds the most of the question."""
        folded = text.casefold()
        present = {form: self.weights[form] for form in self.weights.keys() & self.cut(folded)}
        return densest(folded, self.inside | present | self.as_typed)

    def held(self, text: str) -> dict[str, float]:
        folded = text.casefold()
        found = [each for string, each in (self.inside | self.as_typed).items() if string in folded]
        found += map(self.weights.__getitem__, self.weights.keys() & self.cut(folded))
        return dict(sorted(found))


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
