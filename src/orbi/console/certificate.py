"""A self-signed certificate, made once and kept so that a browser warns of it only once."""

import ipaddress
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from orbi.contracts.errors import OrbiError
from orbi.contracts.files import replace_privately

LIFETIME = timedelta(days=800)
"""Apple's devices refuse one of over 825 days."""
_OURS = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Orbi console")])


def certificate(path: Path, names: Iterable[str]) -> Path:
    """Return a file that holds a key and its certificate. A user's own is never replaced."""
    now = datetime.now(UTC)
    if path.exists():
        try:
            serialization.load_pem_private_key(path.read_bytes(), None)
            kept = x509.load_pem_x509_certificate(path.read_bytes())
        except (ValueError, TypeError):
            raise OrbiError(f"{path} needs an unlocked key and a certificate: delete it.") from None
        if kept.issuer != _OURS or kept.not_valid_after_utc > now + timedelta(days=30):
            return path
    key = ec.generate_private_key(ec.SECP256R1())
    made = (
        x509.CertificateBuilder(_OURS, _OURS, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.SubjectAlternativeName(map(_name, filter(str.isascii, names))), False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    replace_privately(path, [secret, made.public_bytes(pem)])
    return path


def _name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)
