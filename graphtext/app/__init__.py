"""The front ends: the command line, the server, and the work on users' sheets."""
