"""The server's certificate, and the authority for its clients'."""

import ssl

import grpc

from vosmeter_common.errors import Reason, refusal
from vosmeter_server.service.settings import Settings


def server_credentials(settings: Settings) -> grpc.ServerCredentials | None:
    """The credentials for TLS, or None if the settings ask for none."""
    cert, key, authority = settings.tls_cert, settings.tls_key, settings.tls_client_ca
    if not (cert or key or authority):
        return None
    if not (cert and key):
        raise refusal(Reason.BAD_OPTION, "TLS needs both --tls-cert and --tls-key")
    try:
        pair = key.read_bytes(), cert.read_bytes()
        trusted = authority.read_bytes() if authority else None
        # Of a bad file, gRPC would say only that it cannot bind the port.
        check = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        check.load_cert_chain(cert, key, password="")
        if authority:
            check.load_verify_locations(authority)
    except OSError as error:
        cause = f"TLS needs PEM certificates and the matching, unencrypted key: {error}"
        raise refusal(Reason.MISCONFIGURED, cause) from None
    return grpc.ssl_server_credentials([pair], trusted, require_client_auth=authority is not None)
