"""Operating a workspace: jobs, schedules, backups and the demo."""
