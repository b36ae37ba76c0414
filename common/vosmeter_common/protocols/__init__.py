"""The benchmarks' rules: a file for each, and the list of them. No other code names a benchmark."""

from vosmeter_common.errors import Reason, refusal
from vosmeter_common.protocols.all_frames import ALL_FRAMES
from vosmeter_common.protocols.base import LabelRules, Protocol, Value255
from vosmeter_common.protocols.davis import DAVIS_2016, DAVIS_2017, DAVIS_2017_UNSUPERVISED
from vosmeter_common.protocols.lvos import LVOS
from vosmeter_common.protocols.mevis_v2 import MEVIS_V2
from vosmeter_common.protocols.mose import MOSE_V2
from vosmeter_common.protocols.ref_davis import REF_DAVIS
from vosmeter_common.protocols.referring import REFERRING
from vosmeter_common.protocols.revos import REVOS
from vosmeter_common.protocols.sav import SAV
from vosmeter_common.protocols.units import TruthListing
from vosmeter_common.protocols.vost import VOST
from vosmeter_common.protocols.youtube_vos import YOUTUBE_VOS

__all__ = [
    "ALL_FRAMES",
    "DEFAULT_PROTOCOL",
    "PROTOCOLS",
    "LabelRules",
    "Protocol",
    "Value255",
    "detected",
    "higher_is_better",
    "protocol_named",
    "register",
]

DEFAULT_PROTOCOL = DAVIS_2017.name
PROTOCOLS: dict[str, Protocol] = {}
"""By name. Where two detect a truth, the later one wins."""


def register(*protocols: Protocol) -> None:
    """Make protocols known to this process."""
    PROTOCOLS.update({each.name: each for each in protocols})


def protocol_named(name: str) -> Protocol:
    """The protocol of this name."""
    if name not in PROTOCOLS:
        raise refusal(Reason.BAD_OPTION, f"there is no protocol {name!r}; choose from {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name]


def detected(truth: TruthListing) -> tuple[Protocol, str]:
    """The protocol for a truth that was given none, and why."""
    for protocol in reversed(PROTOCOLS.values()):
        if rule := protocol.detect(truth):
            return protocol, rule
    return DAVIS_2017, "it is the default for labelled truth"


def higher_is_better(figure: str) -> bool:
    """The direction of a measure or figure, which is the same under every protocol and in every group."""
    return not any(figure.rpartition("/")[2] in each.lower_is_better for each in PROTOCOLS.values())


register(ALL_FRAMES, DAVIS_2017, DAVIS_2016, DAVIS_2017_UNSUPERVISED, MOSE_V2, SAV, VOST)
register(YOUTUBE_VOS, LVOS, REFERRING, MEVIS_V2, REVOS, REF_DAVIS)
