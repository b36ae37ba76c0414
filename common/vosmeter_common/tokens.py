"""The token file: who may call a server. It holds hashes, never the tokens."""

import enum
import hashlib
import os
import re
import secrets
from dataclasses import dataclass
from pathlib import Path

from vosmeter_common.errors import Reason, refusal

_TEAM = r"\w[\w.@+-]{0,63}"


class Role(enum.Enum):
    """What a token allows."""

    PARTICIPANT = "participant"
    ORGANISER = "organiser"


@dataclass(frozen=True, slots=True)
class Caller:
    """The team and the role that a token stands for."""

    team: str
    role: Role

    @property
    def is_organiser(self) -> bool:
        """Whether the role is the organiser's."""
        return self.role is Role.ORGANISER


_LINE = re.compile(rf"({_TEAM})\s+({'|'.join(role.value for role in Role)})\s+sha256:([0-9a-f]{{64}})")


def token_hash(token: str) -> str:
    """A token is 256 random bits, so a slow or salted hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()


def add_token(path: Path, caller: Caller) -> str:
    """Make a token and append its line to the file, which is created if need be."""
    if not re.fullmatch(_TEAM, caller.team):
        cause = "a team's name has 1 to 64 letters, digits or _.@+-, and starts with none of .@+-"
        raise refusal(Reason.BAD_OPTION, cause)
    token = f"vos_{secrets.token_urlsafe(32)}"
    try:
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            # This refuses to add to a file that is something else.
            read_tokens(path)
            gap = "" if path.read_bytes()[-1:] in b"\n" else "\n"
            file.write(f"{gap}{caller.team} {caller.role.value} sha256:{token_hash(token)}\n".encode())
    except OSError as error:
        raise refusal(Reason.MISCONFIGURED, str(error.strerror), path=str(path)) from None
    return token


def read_tokens(path: Path) -> dict[str, Caller]:
    """Callers by their token's hash. An error never quotes a line: it could hold a token by mistake."""
    try:
        lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    except OSError as error:
        raise refusal(Reason.MISCONFIGURED, str(error.strerror), path=str(path)) from None
    callers: dict[str, Caller] = {}
    for number, line in enumerate(lines, 1):
        if not (entry := line.partition("#")[0].strip()):
            continue
        if not (match := _LINE.fullmatch(entry)):
            cause = f"line {number} is not TEAM ROLE sha256:HASH, as `vosmeter token` writes it"
            raise refusal(Reason.MISCONFIGURED, cause, path=str(path))
        if match[3] in callers:
            raise refusal(Reason.MISCONFIGURED, f"line {number} repeats a hash", path=str(path))
        callers[match[3]] = Caller(match[1], Role(match[2]))
    return callers
