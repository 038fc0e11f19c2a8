"""Runs axe-core on a page."""

import os

import pytest

from tests.support.browser import ROOT

AXE_PATH = ROOT / "node_modules/axe-core/axe.min.js"
STREAMLIT_SCOPE = "[data-testid=stMain], [data-testid=stSidebar] [role=radiogroup]"


def find_serious_violations(page, selector=STREAMLIT_SCOPE):
    """Return the serious and critical violations inside the elements that match `selector`."""
    if not AXE_PATH.exists() and not os.environ.get("CI"):
        pytest.skip("axe-core is installed by `npm ci`")
    if not page.evaluate("'axe' in window"):
        page.add_script_tag(path=AXE_PATH)
    violations = page.evaluate(
        "async selector => (await axe.run(selector, {resultTypes: ['violations']})).violations", selector
    )
    return [
        (violation["id"], node["html"][:200], node["failureSummary"])
        for violation in violations
        for node in violation["nodes"]
        if node["impact"] in ("serious", "critical")
    ]
