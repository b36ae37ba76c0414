"""Words a fix for the command or function at hand, so that it names no option that would not help there.

Advice is a few sentences. An option stands in backticks as the command line spells it, as in
"Or pass `--channel alpha`." Where Python needs other words, they follow a bar: `--cuts 40|cuts=[40]`.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal

_OPTION = re.compile(r"`--(?P<name>[a-z-]+) ?(?P<value>[^`|]*)\|?(?P<python>[^`]*)`")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
_FLAGS = ("resize", "labelled")
_CHOICES = ("protocol", "frame-offset", "void")  # where one value was wrong, another may be right


@dataclass(frozen=True, slots=True)
class Interface:
    """A command or a function, with the options that it has. Their names have hyphens."""

    style: Literal["command", "python", "settings"] = "python"
    options: Collection[str] = ()
    given: Mapping[str, str] = field(default_factory=dict)
    """The values of the options that the user passed."""

    def worded(self, advice: str) -> str:
        """The sentences that can be followed here, with their options spelt as they are here."""
        sentences = (
            each for each in _SENTENCE_END.split(advice) if all(map(self._helps, _OPTION.finditer(each)))
        )
        return _OPTION.sub(self._spelt, " ".join(sentences))

    def _helps(self, option: re.Match[str]) -> bool:
        name = option["name"]
        if option["python"]:
            return self.style == "python" or name in self.options
        is_other_choice = name in _CHOICES and option["value"] not in ("", self.given.get(name))
        return name in self.options and (name not in self.given or is_other_choice)

    def _spelt(self, option: re.Match[str]) -> str:
        name, value = option["name"], option["value"]
        if self.style == "command":
            return f"--{name} {value}".rstrip()
        if self.style == "settings":
            setting = f"{name}: {value}".rstrip()
            return f'"{setting}" for the data set in the file of --config'
        if value and not re.fullmatch(r"-?[0-9.]+", value):
            value = f'"{value}"'
        return option["python"] or f"{name.replace('-', '_')}={'True' if name in _FLAGS else value}"
