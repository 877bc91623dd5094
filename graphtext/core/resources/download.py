"""Download pinned files, verify them and keep them in the cache."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import requests

from graphtext.core import progress
from graphtext.core.errors import GraphtextError
from graphtext.core.resources.cache import cache_folder, cached
from graphtext.core.resources.files import file_digest

GITHUB = "https://raw.githubusercontent.com"
GIT_BLOB = "git-blob:"


@dataclass(frozen=True)
class Download:
    """A file's address, and its SHA-256 or, after `git-blob:`, its git object id."""

    url: str
    checksum: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    def fetch(self) -> Path:
        """The verified file in the cache."""
        path = cached(self._entry, self._download)
        if not self._matches(path):
            raise GraphtextError(f"{path} is not the pinned file. Delete it to download it again.")
        return path

    @property
    def _entry(self) -> str:
        return f"downloads/{self.checksum.removeprefix(GIT_BLOB)[:12]}-{self.name}"

    def _download(self, path: Path) -> None:
        url = self.url.replace(GITHUB, (os.environ.get("GRAPHTEXT_MIRROR") or GITHUB).rstrip("/"))
        try:
            with requests.get(url, stream=True, timeout=30) as response, path.open("wb") as file:
                response.raise_for_status()
                size = int(response.headers.get("Content-Length", 0)) or None
                with progress.task(f"Downloading {self.name}", size) as advance:
                    for block in response.iter_content(1 << 16):
                        advance(file.write(block))
        except requests.HTTPError as error:
            raise self._failure(url, f"HTTP status {response.status_code}") from error
        except requests.RequestException as error:
            raise self._failure(url, "the connection failed or broke off") from error
        if not self._matches(path):
            raise self._failure(url, "what arrived does not match the pinned checksum")

    def _matches(self, path: Path) -> bool:
        if self.checksum.startswith(GIT_BLOB):
            blob = b"blob %d\0" % path.stat().st_size + path.read_bytes()
            return GIT_BLOB + hashlib.sha1(blob).hexdigest() == self.checksum
        return file_digest(path) == self.checksum

    def _failure(self, url: str, cause: str) -> GraphtextError:
        return GraphtextError(
            f"Could not download {self.name}: {cause}.\n"
            f"Try again, or fetch {url} yourself and save it as {cache_folder() / self._entry}"
        )
