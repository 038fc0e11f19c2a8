"""Load test of one server, which this starts on loopback: latency, lost edits and memory.

    python -m benchmarks.classroom [--visitors 60] [--seconds 300] [--uploads 10] [--small-host]

One visitor edits each lesson, then the class does, and then the class edits during photo uploads.
--small-host applies deploy/small-host.env, limits the server to 1 GB with RLIMIT_DATA, and first runs the
class while the kernels compile.
"""

import argparse
import asyncio
import math
import random
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field

import numpy as np
import psutil
import requests
from websockets.exceptions import WebSocketException

from benchmarks.photo import create_photo
from benchmarks.tab import PageError, Student, Tab
from tests.support.browser import ROOT, Server

LESSONS = ("line", "perceptron", "logistic", "neighbours", "polynomial", "sales", "kmeans")
EDIT_INTERVAL_SECONDS = 2.0  # for one visitor
SESSION_TTL_SECONDS = 5  # the default of 120 would only lengthen the run
COOLDOWN_SECONDS = 25
SMALL_HOST_MB = 1000
CLIENT_ERRORS = (PageError, WebSocketException, OSError)


@dataclass
class Statistics:
    latencies: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    lost_count: int = 0
    error_count: int = 0

    async def measure_reply(self, student: Student, start: float) -> None:
        await student.send_request()
        self.latencies[student.tab.page].append(time.monotonic() - start)
        self.lost_count += not student.is_synchronized
        await student.finish_fit()

    def record_error(self, error: Exception) -> None:
        self.error_count += 1
        print(repr(error), file=sys.stderr)

    def get_latency_ms(self, percentile: float, lessons: tuple[str, ...] = LESSONS) -> float:
        times = [latency for lesson in lessons for latency in self.latencies[lesson]]
        return 1000 * float(np.percentile(times or [np.nan], percentile))


class MemorySampler:
    """The resident megabytes of a process and its children, sampled twenty times a second."""

    def __init__(self, pid: int) -> None:
        self.process, self.samples = psutil.Process(pid), [0.0]
        self.readings: dict[str, tuple[float, float]] = {}  # by label: the current and peak megabytes
        threading.Thread(target=self._sample_memory, daemon=True).start()

    def _sample_memory(self) -> None:
        while self.process.is_running():
            with suppress(psutil.Error):
                processes = [self.process, *self.process.children(recursive=True)]
                for _ in range(10):  # listing the children is slow
                    self.samples.append(sum(member.memory_info().rss for member in processes) / 1e6)
                    time.sleep(0.05)

    def record_reading(self, label: str) -> None:
        samples, self.samples = self.samples, self.samples[-1:]
        self.readings[label] = samples[-1], max(samples)

    async def record_reading_after(self, label: str, seconds: float) -> None:
        await asyncio.sleep(seconds)
        self.record_reading(label)


async def run_single_visitor(url: str, seconds: float) -> Statistics:
    """Reach the same point counts as the class, in fewer requests."""
    stats, edit_count = Statistics(), int(seconds / EDIT_INTERVAL_SECONDS)
    for lesson in LESSONS:
        async with Tab(url, lesson) as tab:
            student = Student(tab)
            await student.open_lesson()
            for edit_index in range(edit_count):
                student.edit_points(is_growing=edit_index < edit_count / 2)
                if edit_index % max(1, edit_count // 30) == 0:
                    await asyncio.sleep(0.1)
                    await stats.measure_reply(student, time.monotonic())
    return stats


async def run_class(
    url: str, visitor_count: int, should_continue: Callable[[], bool], growth_seconds: float = math.inf
) -> Statistics:
    """Simulate visitors who edit while `should_continue()`, and only add points for `growth_seconds`."""
    stats, growth_end = Statistics(), time.monotonic() + growth_seconds

    async def run_visitor(index: int) -> None:
        rng = random.Random(index)
        await asyncio.sleep(rng.uniform(0, 3 * EDIT_INTERVAL_SECONDS))
        try:
            async with Tab(url, LESSONS[index % len(LESSONS)]) as tab:
                student = Student(tab, index)
                await student.open_lesson()
                due_time = time.monotonic()
                while should_continue():
                    due_time += EDIT_INTERVAL_SECONDS * rng.uniform(0.75, 1.25)
                    await asyncio.sleep(due_time - time.monotonic())
                    student.edit_points(is_growing=due_time < growth_end)
                    await stats.measure_reply(student, due_time)  # includes any wait for the previous edit
        except CLIENT_ERRORS as error:
            stats.record_error(error)

    await asyncio.gather(*map(run_visitor, range(visitor_count)))
    return stats


async def run_class_with_uploads(
    url: str, visitor_count: int, photos: list[bytes]
) -> tuple[Statistics, float]:
    """Return the class's statistics while `photos` are reduced, and the seconds that took."""

    async def reduce_photo(tab: Tab, photo: bytes) -> None:
        await tab.select_file(await tab.upload_file("photo.jpg", photo))
        if f"{len(photo):,}" not in tab.markdown:
            raise PageError(f"no result for an upload: {tab.markdown}")

    async def upload_all() -> float:
        async with AsyncExitStack() as stack:
            tabs = [await stack.enter_async_context(Tab(url, "reduce")) for _ in photos]
            start = time.monotonic()
            await asyncio.gather(*map(reduce_photo, tabs, photos, strict=True))
            return time.monotonic() - start

    uploads = asyncio.create_task(upload_all())
    return await run_class(url, visitor_count, lambda: not uploads.done()), await uploads


async def check_upload_isolation(url: str, photo: bytes) -> bool:
    """Return whether an upload is accessible to its owner, and not to another tab that has its URL and id."""
    async with Tab(url, "reduce") as owner, Tab(url, "reduce") as other:
        file, size = await owner.upload_file("photo.jpg", photo), f"{len(photo):,}"
        fetched = await asyncio.to_thread(requests.get, url + file.file_urls.upload_url, timeout=60)
        await other.select_file(file)
        await owner.select_file(file)
        return photo not in fetched.content and size not in other.markdown and size in owner.markdown


async def run_benchmark(
    url: str, memory: MemorySampler, arguments: argparse.Namespace, photos: list[bytes]
) -> bool:
    stats_by_load = {}
    if arguments.small_host:
        stats_by_load["class and uploads, compiling"], _ = await run_class_with_uploads(
            url, arguments.visitors, photos
        )
        await memory.record_reading_after("cold start, class and uploads", COOLDOWN_SECONDS)
    is_isolated = await check_upload_isolation(url, photos[0])  # by its end, the server has also warmed up
    stats_by_load["lone visitor"] = single_stats = await run_single_visitor(url, arguments.seconds)
    memory.record_reading("before the class")

    end, offsets = time.monotonic() + arguments.seconds, np.linspace(0, arguments.seconds, 7)[1:]
    readings = asyncio.gather(
        *(memory.record_reading_after(f"{offset:.0f} s into the class", offset) for offset in offsets)
    )
    class_stats = await run_class(
        url, arguments.visitors, lambda: time.monotonic() < end, arguments.seconds / 2
    )
    await readings
    stats_by_load[f"{arguments.visitors} visitors for {arguments.seconds} s"] = class_stats
    await memory.record_reading_after(f"{COOLDOWN_SECONDS} s after it left", COOLDOWN_SECONDS)

    (
        stats_by_load[f"{arguments.visitors} visitors and {len(photos)} uploads"],
        seconds,
    ) = await run_class_with_uploads(url, arguments.visitors, photos)
    memory.record_reading("after the uploads")
    await memory.record_reading_after(f"{COOLDOWN_SECONDS} s after they left", COOLDOWN_SECONDS)

    print_report(stats_by_load, single_stats, class_stats, memory)
    print(f"\n{len(photos)} photos of 12 MP, sent at once, were all reduced after {seconds:.1f} s.")
    print(f"An upload was out of another visitor's reach: {'yes' if is_isolated else 'NO'}.")
    peak = max(peak for _, peak in memory.readings.values())
    limit = SMALL_HOST_MB if arguments.small_host else 2000
    print(f"The peak of {peak:,.0f} MB is {'under' if peak < limit else 'OVER'} {limit:,} MB.")
    return (
        is_isolated
        and peak < limit
        and not any(stats.lost_count or stats.error_count for stats in stats_by_load.values())
    )


def print_report(
    stats_by_load: dict[str, Statistics],
    single_stats: Statistics,
    class_stats: Statistics,
    memory: MemorySampler,
) -> None:
    print("| load | edits | errors | lost | median | 95th percentile | slowest | 95th ÷ lone visitor's |")
    print("| --- | --: | --: | --: | --: | --: | --: | --: |")
    for load, stats in stats_by_load.items():
        counts = f"{sum(map(len, stats.latencies.values())):,} | {stats.error_count} | {stats.lost_count}"
        times = " | ".join(f"{stats.get_latency_ms(percentile):,.0f} ms" for percentile in (50, 95, 100))
        ratio = stats.get_latency_ms(95) / single_stats.get_latency_ms(95)
        print(f"| {load} | {counts} | {times} | {ratio:.1f} |")
    print(f"\n| 95th percentile | {' | '.join(LESSONS)} |\n| --- |{' --: |' * len(LESSONS)}")
    for load, stats in (("alone", single_stats), ("in the class", class_stats)):
        times = " | ".join(f"{stats.get_latency_ms(95, (lesson,)):.0f} ms" for lesson in LESSONS)
        print(f"| {load} | {times} |")
    print("\n| moment | resident memory | peak since the row above |\n| --- | --: | --: |")
    for label, (current, peak) in memory.readings.items():
        print(f"| {label} | {current:,.0f} MB | {peak:,.0f} MB |")


def read_small_host_env() -> dict[str, str]:
    lines = (ROOT / "deploy/small-host.env").read_text(encoding="utf-8").splitlines()
    return dict(line.split("=") for line in lines if line and not line.startswith("#"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--visitors", type=int, default=60)
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--uploads", type=int, default=10)
    parser.add_argument("--small-host", action="store_true")
    arguments, photo = parser.parse_args(), create_photo()
    photos = [photo + bytes(n) for n in range(arguments.uploads)]  # each is identified by its length
    with tempfile.TemporaryDirectory() as cache_directory:
        env = read_small_host_env() | {"NUMBA_CACHE_DIR": cache_directory} if arguments.small_host else {}
        options = f"--server.disconnectedSessionTTL={SESSION_TTL_SECONDS}", "--client.showErrorDetails=full"
        with Server(*options, env=env) as server:
            if arguments.small_host:  # this counts every writable page, even those that are never touched
                psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_DATA, (SMALL_HOST_MB * 10**6,) * 2)
            passed = asyncio.run(
                run_benchmark(server.url, MemorySampler(server.process.pid), arguments, photos)
            )
    sys.exit(not passed)


if __name__ == "__main__":
    main()
