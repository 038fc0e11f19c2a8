"""Entry point of the installed command: the app, `fitscope reduce` and `fitscope site`."""

import sys
from pathlib import Path


def main() -> int:
    arguments = sys.argv[1:]
    if arguments[:1] == ["reduce"]:
        try:
            from fitscope.core.colour import cli
        except KeyboardInterrupt:  # the import takes almost a second
            return 130
        cli.run_and_exit(arguments[1:], prog="fitscope reduce")
    if arguments[:1] == ["site"]:
        from fitscope.core.site.cli import main as site_main

        return site_main(arguments[1:], prog="fitscope site")
    if arguments == ["--version"]:
        from fitscope.core.utils.version import get_version

        print(f"fitscope {get_version()}")
        return 0
    if {"-h", "--help"} & set(arguments) or (arguments and not arguments[0].startswith("--")):
        from fitscope.core.text import translate

        print(translate("app.usage"))
        return 0 if {"-h", "--help"} & set(arguments) else 2

    from streamlit.web import cli as streamlit_cli

    return streamlit_cli.main(
        ["run", str(Path(__file__).with_name("app.py")), *arguments], prog_name="streamlit"
    )
