"""Which database a command works on. Every command and group takes --db."""

import os
import re
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

import click

from .progress import showing_progress

if TYPE_CHECKING:
    from ..client import Database

_KEY = "mpvsm.db"
_SECRET = re.compile("password|secret|scram_.*_key")


class Command(click.Command):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(
            click.Option(
                ["--db"],
                metavar="URL",
                expose_value=False,
                callback=_remember,
                help="The PostgreSQL server. Default: MPVSM_DATABASE_URL, else a local one.",
            )
        )


class Group(Command, click.Group):
    command_class = Command


def _remember(context: click.Context, _: click.Parameter, url: str | None) -> None:
    if url == "":
        # Most likely an unset shell variable, and the local server isn't what was meant.
        raise click.BadParameter("it is empty. Give a URL, or leave the option out.")
    if url:
        context.meta[_KEY] = url


def url_option() -> str | None:
    """The value of --db, wherever it stood."""
    return click.get_current_context().meta.get(_KEY)


def named_url() -> str | None:
    """The server that the user chose, or None for the local one."""
    return url_option() or os.environ.get("MPVSM_DATABASE_URL") or None


def database_url() -> str:
    return named_url() or start_local_server()


def start_local_server(port: int | None = None) -> str:
    from ..db.local_server import LocalServer

    with showing_progress() as progress:
        return LocalServer().start(port, progress)


def database() -> "Database":
    """A connection that lasts as long as the command."""
    from ..client import connect

    return click.get_current_context().with_resource(connect(database_url()))


def connection_parameters(url: str) -> dict[str, str]:
    from ..db.connection import parse_url, resolve_url

    return parse_url(resolve_url(url))


def without_secrets(url: str) -> str:
    """A libpq URL for the same database that is safe to show."""
    parameters = {
        name: value
        for name, value in connection_parameters(url).items()
        if not _SECRET.search(name)
    }
    authority = f"{quote(parameters.pop('user'), safe='')}@" if "user" in parameters else ""
    # Sockets, IPv6 addresses and lists of hosts are plainer as parameters.
    if re.fullmatch(r"[\w.-]+", parameters.get("host", "")):
        authority += parameters.pop("host")
        authority += f":{parameters.pop('port')}" if "port" in parameters else ""
    path = quote(parameters.pop("dbname", ""), safe="")
    query = urlencode(parameters, safe="/", quote_via=quote)
    return f"postgresql://{authority}/{path}" + (f"?{query}" if query else "")
