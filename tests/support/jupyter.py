"""A JupyterLab server on loopback with isolated settings, and a page object for a notebook in it."""

import json
import os
import secrets
import sys
from pathlib import Path

import nbformat
from playwright.sync_api import expect

from tests.support.browser import Server

SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/extensionmanager-extension:plugin": {"enabled": False},
}


class JupyterServer(Server):
    """Kernels run the interpreter `python`. Every feature that contacts another host is disabled."""

    def __init__(self, directory, python=sys.executable, env=None):
        config_directory, self.token = directory / ".jupyter", secrets.token_hex(16)
        path_variables = (
            "JUPYTER_PATH",
            "JUPYTER_CONFIG_DIR",
            "JUPYTER_DATA_DIR",
            "JUPYTER_RUNTIME_DIR",
            "IPYTHONDIR",
        )
        # Without Node.js on its path, JupyterLab skips its build check.
        isolated_env = dict.fromkeys(path_variables, str(config_directory)) | {
            "PYTHONPATH": "",
            "PATH": str(Path(sys.executable).parent),
        }
        super().__init__(directory=directory, env=isolated_env | (env or {}))
        argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        kernel = {
            "argv": argv,
            "env": {"PATH": os.environ["PATH"]},
            "display_name": "Python 3",
            "language": "python",
        }
        files = {"kernels/python3/kernel.json": kernel}
        for plugin, settings in SETTINGS.items():
            files[f"lab/user-settings/{plugin.replace(':', '/')}.jupyterlab-settings"] = settings
        for name, content in files.items():
            (config_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (config_directory / name).write_text(json.dumps(content))
        self.health_url = f"{self.url}/api"
        self.command = [
            *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--log-level=ERROR"),
            *("--ip=127.0.0.1", f"--port={self.port}", "--ServerApp.port_retries=0"),
            f"--IdentityProvider.token={self.token}",
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LanguageServerManager.autodetect=False",
        ]

    def open_notebook(self, page, *cells):
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        content = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)], metadata=kernel)
        nbformat.write(content, self.directory / "test.ipynb")
        page.goto(f"{self.url}/lab/tree/test.ipynb?token={self.token}")
        return Notebook(page)


class Notebook:
    def __init__(self, page):
        self.page, self.cells = page, page.locator(".jp-Notebook .jp-Cell")
        self.wait_until_ready()

    def wait_until_ready(self):
        page = self.page
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        )
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)

    def reload(self):
        self.execute_command("docmanager:save")
        self.page.reload()
        self.wait_until_ready()

    def execute_command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => void await jupyterapp.commands.execute(name, args)", [name, arguments]
        )

    def run_cell(self, index):
        """Run the cell at `index`, and return its output area once it has finished."""
        self.page.evaluate(
            "(index) => { jupyterapp.shell.currentWidget.content.activeCellIndex = index }", index
        )
        self.execute_command("notebook:run-cell")
        return self.get_output(index)

    def get_output(self, index):
        return self.cells.nth(index).locator(".jp-OutputArea")
