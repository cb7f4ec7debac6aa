"""A question and its answers in words, for the window and the command line."""

from core.concrete.meanings import meanings
from core.concrete.units import kind_of, pretty
from core.importing.doubts import Doubt
from core.importing.questions import Question

_ROLES = {"input": "Known before casting: use it", "result": "Measured after casting: leave it out"}


def question_in_words(question: Question) -> str:
    first, *others = (f"“{header}”" for header in question.headers)
    match question.doubt:
        case Doubt.TARGET:
            return "Which result is to be predicted?"
        case Doubt.MEANING:
            return f"What is {first}?"
        case Doubt.UNIT if others:
            return f"Which unit are {first} and the other masses in?"
        case Doubt.UNIT:
            return f"Which unit is {first} in?"
        case Doubt.ROLE:
            return f"Is {first} known before a mix is cast?"


def answer_in_words(question: Question, answer: str) -> str:
    match question.doubt:
        case Doubt.TARGET:
            return answer
        case Doubt.MEANING:
            return meanings()[answer].label if answer else "Something else"
        case Doubt.UNIT if kind_of(answer) == "share":
            return "% of binder"
        case Doubt.UNIT:
            return pretty(answer)
        case Doubt.ROLE:
            return _ROLES[answer]
