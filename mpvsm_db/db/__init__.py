"""Connections, migrations, bulk copying and the local server."""
