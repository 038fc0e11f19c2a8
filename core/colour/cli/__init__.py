"""The `fitscope reduce` command, which reduces the colours of image files and directories."""

import io
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NoReturn

from ...errors import InputError
from ..options import Options
from .arguments import build_options, get_palette_paths, parse_arguments
from .atomic_write import remove_stale_temporary_files
from .batch import Batch
from .conversion import check_replaceable
from .guard import OverwriteGuard
from .report import Reporter
from .search import ImageSearch
from .tasks import Task, plan_tasks
from .writer import OutputWriter

EXIT_SUCCESS, EXIT_FAILURE, EXIT_USAGE, EXIT_INTERRUPTED = 0, 1, 2, 130
PROGRAM_NAME = "python -m core.colour"


def run_and_exit(argv: Sequence[str] | None = None, prog: str = PROGRAM_NAME) -> NoReturn:
    """Run the command and exit the process immediately. A normal exit would wait for abandoned workers."""
    try:
        status = main(argv, prog)
    except KeyboardInterrupt:  # a second Ctrl-C
        status = EXIT_INTERRUPTED
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(status)


def main(argv: Sequence[str] | None = None, prog: str = PROGRAM_NAME) -> int:
    """Run the command and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # the help may contain characters that a pipe cannot encode
        sys.stdout.reconfigure(errors="replace")
    try:
        arguments = parse_arguments(argv, prog)
    except SystemExit as exit_request:  # argparse has printed the help or a usage error
        return EXIT_USAGE if exit_request.code else EXIT_SUCCESS
    warnings.filterwarnings("ignore", module=r"PIL\.")  # about Exif and sizes, which load.py checks
    reporter = Reporter(arguments.lang, arguments.quiet)
    try:
        options = build_options(arguments)
        if tasks := _select_pending_tasks(arguments, options, reporter):
            _run_tasks(tasks, arguments, options, reporter)
    except InputError as error:
        reporter.report_fatal_error(error)
        return EXIT_USAGE
    except KeyboardInterrupt:
        reporter.print_message("command.interrupted")
        return EXIT_INTERRUPTED
    reporter.print_summary()
    if arguments.dry_run:
        reporter.print_progress("command.dry_run")
    return EXIT_FAILURE if reporter.counts["failed"] else EXIT_SUCCESS


def _select_pending_tasks(arguments: Namespace, options: Options, reporter: Reporter) -> list[Task]:
    search = ImageSearch(arguments.output)
    tasks = plan_tasks(arguments.inputs, search, arguments.format, options, arguments.save_palette)
    for path, error in search.failures:
        reporter.report_failure(path, error)
    for path, note in search.skipped.items():
        reporter.print_file_message(path, note)
    if not arguments.dry_run:
        remove_stale_temporary_files({task.target.parent for task in tasks if task.target})
    guard = OverwriteGuard(tasks, options, get_palette_paths(arguments), arguments.force, arguments.update)
    allowed_tasks = []
    for task in tasks:
        if reason := guard.get_skip_reason(task):
            reporter.print_file_message(task.source, reason)
            continue
        try:
            guard.check_outputs(task)
            allowed_tasks.append(task)
        except InputError as error:
            reporter.report_failure(task.source, error)
    pending_tasks = [task for task in allowed_tasks if not guard.is_up_to_date(task)]
    if pending_tasks and options.share_palette:  # one new image changes the shared palette
        pending_tasks = allowed_tasks
    up_to_date_tasks = {*allowed_tasks} - {*pending_tasks}
    pending_tasks += [
        replace(task, is_processed=True)
        for task in allowed_tasks
        if task in up_to_date_tasks and guard.has_excess_metadata(task)
    ]
    reporter.counts["current"] = len(allowed_tasks) - len(pending_tasks)
    return pending_tasks


def _run_tasks(tasks: list[Task], arguments: Namespace, options: Options, reporter: Reporter) -> None:
    if sys.stderr.isatty():
        reporter.print_progress("command.starting", count=len(tasks))
    writer = OutputWriter(overwrite=arguments.force or arguments.update)
    for number, (task, output) in enumerate(Batch(tasks, options, arguments.jobs).iter_outcomes(), 1):
        try:
            if isinstance(output, InputError):
                raise output
            check_replaceable(task, output, options)
            if not arguments.dry_run:
                writer.write_output(task, output)
            reporter.report_success(number, len(tasks), task, output)
        except InputError as error:
            reporter.report_failure(task.source, error)
