"""What a reader of a ranking should know about it, in sentences."""

from mirlink.core import dwpc
from mirlink.core.node import Node
from mirlink.core.run_record import RunRecord
from mirlink.core.schema import spelled, task_of
from mirlink.cypher import nodes, paths
from mirlink.cypher.database import Transaction

HYPOTHESES = "Scores are research hypotheses, not findings."


def advice(
    transaction: Transaction, run: RunRecord, node: Node, known: int, specific: bool
) -> list[str]:
    """For a node with this many known links of the run's task, ranked by score or by lift."""
    task = task_of(node.type)
    partner = spelled(task.other(node.type))
    lines = [f"{HYPOTHESES} {meaning(run.protocol)}"]
    if not known and _nothing_to_go_on(transaction, node):
        lines.append(
            f"There is nothing to go on for {node.name}: it is in no vocabulary, and no path joins "
            f"it to any {partner}. This ranking says no more than popularity does."
        )
    elif not known:
        lines.append(
            f"Cold start: no {partner} is known for {node.name}, so this ranking rests on what "
            "else is known of it, and leans on popularity."
        )
    if contenders := run.contenders:
        lines.append(
            f"On a graph this large, most {spelled(task.tail)}s are ranked only among the "
            f"{contenders:,} best studied {spelled(task.head)}s."
        )
    for ours, baseline in run.recovered() if node.type == task.tail else ():
        if ours.covers(known):
            order, share = (" by lift", ours.specific20) if specific else ("", ours.top20)
            lines.append(
                f"For {spelled(task.tail)}s with {ours.known} known {partner}s, the top 20{order} "
                f"held {share:.0%} of the held-out links (popularity: {baseline.top20:.0%})."
            )
    return lines


def testing(protocol: str) -> str:
    """What a run's metrics were measured on."""
    if protocol == "temporal":
        return (
            "Tested on the latest fifth of the links, by PMID. Side relations are cut at the same "
            "date, but those that cite no paper are kept."
        )
    return "Tested on a random tenth of the links."


def meaning(protocol: str) -> str:
    if protocol == "temporal":
        return "A score is the chance of a report by the time the known links grow by 25%."
    return "A score is the chance that such a pair was among the 10% of links held out in testing."


def _nothing_to_go_on(transaction: Transaction, node: Node) -> bool:
    properties, task = nodes.properties(transaction, node), task_of(node.type)
    if properties["status"] == "resolved" or "similarity" in properties:
        return False
    outward = (
        path if node.type == task.head else path.reversed() for path in dwpc.explaining(task)
    )
    return not any(paths.exists(transaction, path, paths.Ends(node)) for path in outward)
