"""Progress, error and summary messages on standard error."""

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

from ...errors import InputError
from ...text import translate
from ...utils.note import Note
from .conversion import TaskOutput
from .tasks import STDIO_NAME, Task


class Reporter:
    def __init__(self, language: str, quiet: bool) -> None:
        self.language, self.quiet = language, quiet
        self.counts = Counter(reduced=0, kept=0, current=0, failed=0)
        self.input_byte_count = self.output_byte_count = 0

    def report_success(self, number: int, task_count: int, task: Task, output: TaskOutput) -> None:
        self.counts["kept" if output.is_kept else "reduced"] += 1
        self.input_byte_count += output.source_byte_count
        self.output_byte_count += len(output.data)
        self.print_progress(
            f"command.{output.status}",
            number=number,
            total=task_count,
            source=task.source or STDIO_NAME,
            target=task.target or STDIO_NAME,
            count=0 if output.palette is None else len(output.palette),
            quality=output.quality,
            before=output.source_byte_count,
            after=len(output.data),
        )
        for note in output.notes:
            self.print_file_message(task.source, note)

    def report_failure(self, path: Path | None, error: InputError) -> None:
        self.counts["failed"] += 1
        self.print_file_message(path, error)

    def report_fatal_error(self, error: InputError) -> None:
        """Report an `error` that aborts the run. With a shared palette, it may name one image."""
        if isinstance(source := error.values.get("source"), Path):
            self.print_file_message(source, error)
        else:
            self.print_message(error.code, **error.values)

    def print_file_message(self, path: Path | None, message: Note | InputError) -> None:
        sentence = message.sentence(self.language)
        self.print_message("command.file_message", path=path or STDIO_NAME, sentence=sentence)

    def print_summary(self) -> None:
        if self.counts.total() > 1 or self.counts["current"]:
            self.print_progress("command.summary", **self.counts)
        if self.input_byte_count:
            before, after = self.input_byte_count, self.output_byte_count
            key, change = "command.saved" if after <= before else "command.increased", abs(before - after)
            self.print_progress(key, before=before, after=after, change=change, share=change / before)

    def print_progress(self, key: str, /, **values: object) -> None:
        if not self.quiet:
            self.print_message(key, **values)

    def print_message(self, key: str, /, **values: object) -> None:
        """Print the message for `key`. Control characters, which a file name may contain, become "?"."""
        line = translate(key, self.language, **values)
        line = "".join(char if char.isprintable() or char == "\u3000" else "?" for char in line)
        with suppress(BrokenPipeError):
            print(line, file=sys.stderr)
