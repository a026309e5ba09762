"""The best published candidates of all tails at once."""

import pandas as pd

from mirlink.core.schema import Relation
from mirlink.cypher.database import Transaction, pattern


def leading(transaction: Transaction, task: Relation, top: int) -> pd.DataFrame:
    """`head` and `tail` of the pairs up to this rank that are neither cold starts nor now known."""
    [[heads, tails]] = transaction.rows(
        f"""MATCH {pattern(task, "PREDICTED")}
        WHERE edge.rank <= $top AND NOT edge.cold_start AND NOT (head)-[:{task.type}]->(tail)
        RETURN collect(head.id), collect(tail.id)""",
        top=top,
    )
    return pd.DataFrame({"head": heads, "tail": tails}, dtype="str")
