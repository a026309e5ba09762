"""Training on the workspace's graph."""

from mirlink.core.snapshot import Snapshot
from mirlink.cypher.predicted import live_run
from mirlink.graph import export
from mirlink.runs import publishing, saved_runs, snapshot_to_run
from mirlink.runs.snapshot_to_run import Trained, TrainOptions
from mirlink.workspace import Workspace

__all__ = ["TrainOptions", "Trained", "train"]


def train(workspace: Workspace, options: TrainOptions, snapshot: Snapshot | None = None) -> Trained:
    """Save a run, publish it if it should be, and prune old ones."""
    with saved_runs.turn(workspace):
        live = workspace.database.read(lambda transaction: live_run(transaction, options.task))
        run = saved_runs.named(workspace, snapshot_to_run.new_name())
        trained = snapshot_to_run.learn(
            snapshot or export.snapshot(workspace),
            options,
            run.folder,
            run.name,
            live.record if live else None,
        )
        if run.record().rejected:
            trained = trained.with_status("rejected")
        elif options.publish:
            publishing.publish(workspace, run.name)
            trained = trained.with_status("published")
        saved_runs.prune(workspace)
    return trained
