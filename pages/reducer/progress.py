"""Polls a job and shows its progress without blocking the script, so that the board stays responsive."""

import math
import time
from typing import Any

import streamlit as st

from ui.language import translate
from ui.server.jobs import Job

PROGRESS_DELAY_SECONDS = 0.25  # a job that ends sooner shows no progress
POLL_INTERVAL_SECONDS = 0.2


def poll_job(
    job: Job[Any],
    progress_key: str,
    fraction_done: float | None = None,
    start_time: float = math.inf,
    **values: object,
) -> bool:
    """Return whether `job` is done. If not, show the message `progress_key`, and rerun when it ends.

    For one job of a series, pass the series' `fraction_done` and the monotonic `start_time` at which this
    script run began to wait for it.
    """
    deadline = min(job.submit_time, start_time) + PROGRESS_DELAY_SECONDS
    if job.is_done(deadline - time.monotonic()) and not job.is_cancelled:
        return True
    _show_progress(job, translate(f"colour.progress.{progress_key}", **values), fraction_done)
    return False


@st.fragment(run_every=POLL_INTERVAL_SECONDS)
def _show_progress(job: Job[Any], message: str, fraction_done: float | None) -> None:
    if job.is_done():
        st.rerun()
    if position := job.queue_position:
        message = translate("colour.progress.queue", count=position)
    if fraction_done is None:
        st.html(f'<div class="fs-progress-indicator" role="status">{message}</div>')
    else:
        st.container(key="colour-progress").progress(fraction_done, message)
