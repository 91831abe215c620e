"""One line of a check-up."""

from typing import NamedTuple

OK, NOTE, PROBLEM = "ok", "note", "problem"


class Finding(NamedTuple):
    level: str
    text: str
    advice: str = ""

    def __str__(self) -> str:
        return f"  {self.level:8}{self.text}" + (
            f"\n{'':10}-> {self.advice}" if self.advice else ""
        )
