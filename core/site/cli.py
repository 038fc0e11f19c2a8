"""The `fitscope site DIR` command."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from .. import text
from ..errors import InputError
from .builder import build_site
from .course import read_course_files


def main(arguments: Sequence[str], prog: str) -> int:
    language_parser = argparse.ArgumentParser(prog, add_help=False, allow_abbrev=False)
    language_parser.add_argument("--lang", choices=text.LANGUAGES, default="en")
    language = language_parser.parse_known_args(arguments)[0].lang
    translate = partial(_translate, language)
    parser = argparse.ArgumentParser(prog, description=translate("help.about"), parents=[language_parser])
    parser.add_argument("output_directory", metavar="DIR", type=Path, help=translate("help.output_directory"))
    parser.add_argument(
        "--lessons",
        metavar="FILE",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        help=translate("help.lessons"),
    )
    parser.add_argument("--url", default="", help=translate("help.url"))
    options = parser.parse_args(arguments)
    try:
        course_files = read_course_files(options.lessons, language)
        print(translate("building"), flush=True)
        byte_count = build_site(options.output_directory, course_files, options.url)
    except KeyboardInterrupt:
        return 130
    except InputError as error:
        print(error.sentence(language), file=sys.stderr)
        return 1
    except OSError as error:
        path = error.filename or options.output_directory
        print(translate("file_error", path=path, reason=error.strerror), file=sys.stderr)
        return 1
    print(translate("built", path=options.output_directory, megabytes=byte_count / 1e6))
    if course_files:
        print(translate("public", count=len(course_files)))
    return 0


def _translate(language: str, key: str, **values: object) -> str:
    return text.translate(f"site.{key}", language, **values)
