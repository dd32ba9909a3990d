"""Build the dashboard and serve it. `python app.py` serves with the defaults."""

import logging
import secrets
import socket
import threading
import webbrowser
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import dash_ag_grid  # noqa: F401  Dash serves a library's scripts only if it is imported first.
import plotly
import waitress
from dash import Dash
from flask import Response, abort, request, send_file

import pages
from data.errors import InputError
from pages import shell
from studies import jobs

DEFAULT_PORT = 8050
PLOTLY_JS = f"/plotly-{plotly.__version__}.min.js"
LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]


def build_app(host: str = "127.0.0.1", read_only: bool = False, token: str = "") -> Dash:
    app = Dash(
        "lungtype",
        title="lungtype",
        update_title="",
        assets_folder=str(Path(pages.__file__).parent / "assets"),
        external_scripts=[PLOTLY_JS],
        suppress_callback_exceptions=True,
    )
    is_local = _is_local(host)
    app.server.config["READ_ONLY"] = read_only or not is_local
    if is_local:
        # Otherwise a web page could read the store through a host name that it points here.
        app.server.config["TRUSTED_HOSTS"] = LOOPBACK
    plotly_js = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
    app.server.add_url_rule(PLOTLY_JS, "plotly", lambda: send_file(plotly_js, max_age=86400 * 365))
    app.server.before_request(_refuse_other_sites)
    if token:
        app.server.before_request(partial(_require_token, token))
    shell.install(app)
    return app


def _is_local(host: str) -> bool:
    return host in (*LOOPBACK, "::1")


def _require_token(token: str) -> Response | None:
    """The printed link trades its token for a cookie, so that no later link carries it."""

    def is_right(given: str) -> bool:
        return secrets.compare_digest(given.encode(), token.encode())

    if is_right(request.args.get("token", "")):
        reply = Response(status=303, headers={"Location": "/"})
        reply.set_cookie("lungtype", token, httponly=True, samesite="Lax")
        return reply
    if is_right(request.cookies.get("lungtype", "")):
        return None
    return Response(
        "Open the link that lungtype printed when it started.", 401, mimetype="text/plain"
    )


def _refuse_other_sites() -> None:
    origin = request.headers.get("Origin")
    if origin and urlsplit(origin).netloc != request.host:
        abort(403)


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except (OSError, OverflowError) as error:
        if port is None:
            return _listen(host, 0)
        raise InputError(f"Cannot serve on {host}, port {port}: {error}") from error


def serve(
    host: str = "127.0.0.1",
    port: int | None = None,
    open_browser: bool = True,
    read_only: bool = False,
    needs_token: bool = True,
) -> None:
    listener = _listen(host, port)
    token = secrets.token_urlsafe(16) if needs_token and not _is_local(host) else ""
    server = waitress.create_server(
        build_app(host, read_only, token).server, sockets=[listener], threads=32
    )
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    address += f"?token={token}" * bool(token)
    print(f"lungtype is at {address} (Ctrl+C stops it)", flush=True)
    threading.Thread(target=shell.warm_up, daemon=True).start()
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    try:
        server.run()
    finally:
        jobs.cancel_all(*jobs.LANES)


if __name__ == "__main__":
    serve()
