"""What comes from outside the package: users' files, downloads, and the cache that keeps them."""
