"""Prints the app's URL and opens a browser, without looking up this machine's external IP address.

Streamlit looks it up while printing its welcome message, before it imports the app. So .streamlit/config.toml
hides that message, and this module prints it. With `st.App`, Streamlit opens no browser itself.
"""

import threading

from streamlit import cli_util, config, net_util
from streamlit.web import bootstrap
from streamlit.web.server import server_util


def announce_server() -> None:
    """Print the URL and open a browser. Call this once the port is listening."""
    # The origin check of a cross-site websocket would also look up the address.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    if config._server_mode != "starlette-app":  # under any other server, the port is not Streamlit's
        return
    if config.get_option("logger.hideWelcomeMessage"):
        config.set_option("logger.hideWelcomeMessage", False)
        bootstrap._print_url(is_running_hello=False)
    if config.get_option("server.headless"):
        return
    if config.is_manually_set("browser.serverAddress"):
        host = config.get_option("browser.serverAddress")
    else:
        host = server_util.get_display_address(config.get_option("server.address") or "localhost")
    # Some browsers block their caller until they close.
    threading.Thread(target=cli_util.open_browser, args=[server_util.get_url(host)], daemon=True).start()
