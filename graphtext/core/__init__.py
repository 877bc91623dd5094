"""What every other package stands on: the registry, plugins, errors, the cache and workers."""
