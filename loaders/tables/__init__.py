"""From any file to a clean table: the one place for sheets, separators, titles and headers."""
