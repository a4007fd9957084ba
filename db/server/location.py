"""Work out where a store is: in a folder for the embedded server, or at the URL of the user's server."""

import os
import re
from pathlib import Path
from urllib.parse import quote, urlencode

import platformdirs
import psycopg
from psycopg.conninfo import conninfo_to_dict

from wordstill.db.errors import InputError

Location = str | os.PathLike[str] | None

_SECRETS = ("password", "sslpassword", "oauth_client_secret")
_SCHEME = re.compile(r"postgres(?:ql)?(?:\+\w+)?://", re.IGNORECASE)
_UNKNOWN_PARAMETER = re.compile(r'invalid URI query parameter: "(\w+)"')
# A server's URL that must not be shown, whether or not it can be parsed.
URL_WITH_PASSWORD = re.compile(rf"{_SCHEME.pattern}(?:[^@]*:.*@|.*password=)", re.IGNORECASE)
_LOOKS_REMOTE = re.compile(r"://|^postgres(?:ql)?:|(?:^|\s)(?:host|dbname|user|password)=|:[^/]*@")


def resolve(db: Location) -> Path | str:
    """Return the store's folder or its URL."""
    given = os.fspath(db or os.environ.get("WORDSTILL_DB") or platformdirs.user_data_dir("wordstill"))
    if _LOOKS_REMOTE.search(given):
        return checked_url(given)
    return Path(given).expanduser().resolve()


def checked_url(given: str) -> str:
    """Validate a server's URL, and return it with the scheme that libpq accepts.

    Errors never quote the URL, since it may hold a password.
    """
    if not (scheme := _SCHEME.match(given)):
        raise InputError("A server is named by a URL such as postgresql://USER@HOST:PORT/DATABASE.")
    url = "postgresql://" + given[scheme.end() :]
    try:
        parts = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError) as error:
        # If an @ follows, what looks like a parameter may be part of a password.
        if (unknown := _UNKNOWN_PARAMETER.search(str(error))) and "@" not in url.partition("?")[2]:
            raise InputError(
                f"The database URL has the parameter {unknown[1]}, which is meant for another program. "
                "PostgreSQL's client does not know it, so leave it out."
            ) from None
        parts = None
    # An unescaped @ or / in a password makes libpq read the rest of it as a host, port or database.
    if (
        parts is None
        or not re.fullmatch(r"[\d,]*", str(parts.get("port", "")))
        or any("@" in str(parts.get(key, "")) for key in ("host", "dbname"))
    ):
        raise InputError(
            "The database URL cannot be parsed. Write postgresql://USER@HOST:PORT/DATABASE, and "
            "percent-encode special characters in a password (@ is %40, / is %2F, % is %25)."
        )
    return url


def without_password(url: str) -> str:
    """Return the URL with its passwords and other secrets removed."""
    parts = {key: str(value) for key, value in conninfo_to_dict(url).items() if key not in _SECRETS}
    user = quote(parts.pop("user"), safe="") + "@" if "user" in parts else ""
    address = ""
    if re.fullmatch(r"[\w.-]+", parts.get("host", "")):
        address = parts.pop("host") + (":" + parts.pop("port") if "port" in parts else "")
    database = quote(parts.pop("dbname", ""), safe="")
    options = "?" + urlencode(parts, quote_via=quote, safe="/") if parts else ""
    return f"postgresql://{user}{address}/{database}{options}"


def describe(location: Path | str) -> str:
    """Return a store's location as text that is safe to show."""
    return str(location) if isinstance(location, Path) else without_password(location)
