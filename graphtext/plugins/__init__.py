"""Parts from outside the package: loading them, identifying them, and sending them to workers."""

from graphtext.plugins.loading import load_parts, register
from graphtext.plugins.origins import is_plugin, origin, source_digest
from graphtext.plugins.shipping import pack, unpack

__all__ = ["is_plugin", "load_parts", "origin", "pack", "register", "source_digest", "unpack"]
