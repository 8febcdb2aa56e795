"""Ask the user what a file cannot say, or take the answers from flags."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from lakeweir.core.errors import UsageError


@dataclass(frozen=True)
class Question:
    topic: str
    text: str
    answers: str
    """A case-insensitive regex for the valid answers."""
    example: str
    flags: str
    """The command-line flags that answer it without a terminal."""

    def takes(self, answer: str) -> bool:
        return re.fullmatch(self.answers, answer, re.IGNORECASE) is not None


@dataclass
class Interview:
    given: Mapping[str, str]
    """Answers by topic, from flags."""
    ask: Callable[[Question], str] | None
    """Prompts the user. None if there is no terminal."""
    _asked: dict[str, str] = field(default_factory=dict)
    _open: list[Question] = field(default_factory=list)

    def answer(self, question: Question) -> str:
        """Answer from a flag or a prompt. Without either, use the example until `close` fails."""
        if question.topic in self.given:
            return self.given[question.topic]
        if question.topic not in self._asked:
            if not self.ask:
                self._open.append(question)
            self._asked[question.topic] = self.ask(question) if self.ask else question.example
        return self._asked[question.topic]

    def close(self) -> None:
        if self._open:
            lines = (f"  {question.text}\n    {question.flags}" for question in self._open)
            lead = "The file does not say, and there is no terminal to ask on. Answer with flags:"
            raise UsageError("\n".join((lead, *lines)))
