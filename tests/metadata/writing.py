"""Files whose metadata exiftool wrote, so that cotag is tested against another implementation."""

import json
import shutil
import subprocess

import pillow_heif
import pytest
from PIL import Image

pillow_heif.register_heif_opener()


def exiftool(path, *arguments):
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")
    command = ["exiftool", "-overwrite_original", *arguments, path]
    return subprocess.run(command, capture_output=True, check=True).stdout


def xmp_of(path):
    """The XMP of a file as exiftool reads it, with any warning."""
    (fields,) = json.loads(exiftool(path, "-json", "-XMP:all", "-warning"))
    return {name: value for name, value in fields.items() if name != "SourceFile"}


def picture(path, *tags):
    Image.new("RGB", (32, 24), "red").save(path)
    if tags:
        exiftool(path, *tags)
    return path
