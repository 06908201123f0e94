"""The subcommands of `stepchem`, one to a file."""
