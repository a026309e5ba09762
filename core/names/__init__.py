"""From a name as someone wrote it to the one thing that it means."""
