import os

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import create_context, launch_chromium, open_page


@pytest.fixture
def fuzz_seed():
    """The random seed: 0, unless benchmarks/fuzz.py sets FUZZ_SEED."""
    return int(os.environ.get("FUZZ_SEED", "0"))


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def new_page(browser):
    """A factory of pages in new browser contexts. Script errors, app errors and external requests fail."""
    contexts, errors = [], []

    def open_in_new_context(**options):
        contexts.append(create_context(browser, **options))
        return open_page(contexts[-1], errors)

    yield open_in_new_context
    for context in contexts:
        for page in context.pages:
            errors += page.get_by_test_id("stException").all_inner_texts()
        context.close()
    assert not errors


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "fuzz_seed" in getattr(item, "fixturenames", ()):
            item.add_marker("fuzz")
