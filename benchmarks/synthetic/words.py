"""Text drawn from the running Python's standard library."""

import base64
import math
import random
import re
import sysconfig
import uuid
from pathlib import Path


class Words:
    """Random prose, code and identifiers."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        stdlib = Path(sysconfig.get_path("stdlib"))
        files = [p for p in sorted(stdlib.rglob("*.py")) if "site-packages" not in p.parts]
        lines = [s for p in files for s in p.read_text("ascii", "ignore").split("\n")]
        self.lines = [s for s in lines if len(s) < 160 and s.isprintable()]
        plain = re.compile(r"[A-Za-z]+( [a-z]+,?){6,}\.?")
        self.sentences = sorted({s for x in self.lines if plain.fullmatch(s := x.strip("# "))})
        self.nouns = sorted({w for s in self.sentences for w in s.split() if w.isalpha() and w.islower()})

    def size(self, median: float, p90: float, most: int) -> int:
        sigma = math.log(p90 / median) / 1.2816
        return max(1, min(most, round(self.rng.lognormvariate(math.log(median), sigma))))

    def name(self) -> str:
        return "_".join(self.rng.sample(self.nouns, 2))

    def prose(self, chars: int) -> str:
        parts = [self.rng.choice(self.sentences) for _ in range(max(1, chars // 62))]
        if chars > 200:
            parts.insert(1, f"`{self.name()}`")
        return "\n\n".join(" ".join(parts[i : i + 4]) for i in range(0, len(parts), 4))

    def code(self, count: int) -> list[str]:
        start = self.rng.randrange(len(self.lines) - count)
        return self.lines[start : start + count]

    def output(self, chars: int) -> str:
        return f"{self.rng.getrandbits(28):07x} " + "\n".join(self.code(max(1, chars // 38)))

    def blob(self, chars: int) -> str:
        return base64.b64encode(self.rng.randbytes(chars * 3 // 4)).decode()

    def uuid(self) -> str:
        return str(uuid.UUID(int=self.rng.getrandbits(128), version=4))
