"""Who is calling."""

import hmac
import logging
from collections.abc import Iterable
from pathlib import Path

from vosmeter_common.errors import Reason, VosmeterError, refusal
from vosmeter_common.tokens import Caller, Role, read_tokens, token_hash

logger = logging.getLogger("vosmeter.service")

Metadata = Iterable[tuple[str, str | bytes]] | None
_ANYONE = Caller("default", Role.PARTICIPANT)


class Access:
    """Tells from a call's metadata who makes it."""

    def __init__(self, token_file: Path | None, *, trusts_anyone: bool) -> None:
        """`trusts_anyone` opens hosted data and runs to all callers, where there is no token file."""
        self._tokens = token_file and _Tokens(token_file)
        self._trusts_anyone = trusts_anyone

    def team(self, metadata: Metadata) -> str | None:
        """The token's team, or None on a server without tokens, where anyone may score."""
        return self.caller(metadata).team if self._tokens else None

    def caller(self, metadata: Metadata) -> Caller:
        """Who asks for hosted data or runs."""
        if not self._tokens:
            if self._trusts_anyone:
                return _ANYONE
            cause = "off loopback, hosted data and runs need a server with --tokens or --allow-anonymous"
            raise refusal(Reason.PERMISSION_DENIED, cause)
        header = next((str(value) for key, value in metadata or () if key == "authorization"), "")
        scheme, _, token = header.partition(" ")
        if scheme.lower() != "bearer":
            raise refusal(Reason.UNAUTHENTICATED, "this server needs a token")
        return self._tokens.holder(token.strip())


class _Tokens:
    """The token file, read again whenever it changes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._callers = read_tokens(path)
        self._version: object = None

    def holder(self, token: str) -> Caller:
        self._refresh()
        given = token_hash(token)
        found = [caller for known, caller in self._callers.items() if hmac.compare_digest(known, given)]
        if not found:
            raise refusal(Reason.UNAUTHENTICATED, "the token is unknown, or has been revoked")
        return found[0]

    def _refresh(self) -> None:
        try:
            status = self._path.stat()
            # On Windows, st_ctime is when the file was created.
            version = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            if version != self._version:
                self._callers, self._version = read_tokens(self._path), version
        except (OSError, VosmeterError) as error:
            # The last good copy could hold a token that this edit revokes.
            logger.error("nobody is admitted until the token file is mended: %s", error)
            raise refusal(Reason.UNAVAILABLE, "the server cannot read its token file") from None
