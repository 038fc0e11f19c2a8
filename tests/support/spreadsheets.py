"""Workbooks written by openpyxl, and files as LibreOffice Calc saves and opens them."""

import io
import os
import shutil
import subprocess

import openpyxl
import pytest


def make_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for row in rows:
            sheet.append(row)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


def convert_with_libreoffice(directory, files, output_format, *options):
    """Open each of `files` (name → bytes) in Calc, save it as `output_format`, and return stem → bytes."""
    if not shutil.which("soffice") and not os.environ.get("CI"):
        pytest.skip("LibreOffice Calc is not installed")
    output_directory = directory / "output"
    shutil.rmtree(output_directory, ignore_errors=True)
    for name, content in files.items():
        (directory / name).write_bytes(content)
    profile = f"-env:UserInstallation={(directory / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", *options, "--convert-to", output_format]
    subprocess.run(
        [*command, "--outdir", output_directory, *files], cwd=directory, check=True, capture_output=True
    )
    return {path.stem: path.read_bytes() for path in output_directory.iterdir()}
