"""The connection to Neo4j, and the two ways to use it: `read` and `write`.

Neo4j's reads are only read-committed, so a reader can see half of a commit. Every write therefore
ends by raising the revision on the marker node, which locks that node until the commit is whole.
A read takes the same lock to look at the revision, before and after its work, and starts again if
the two differ. Readers never hold the lock while they work, and writers hold it only to commit.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import neo4j
import pandas as pd
from neo4j.exceptions import (
    AuthError,
    ConfigurationError,
    DriverError,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
)

from mirlink.core.errors import DatabaseError, InputError, NotReadyError
from mirlink.core.graph import Identity
from mirlink.core.schema import LABELS, Node, Relation
from mirlink.core.settings import Connection

T = TypeVar("T")

FORMAT = 1
READ_SECONDS = 60
_READ_ATTEMPTS = 10
_BATCH_ROWS = 20_000

_MARKER = "(marker:Mirlink {id: 'graph'})"
_TOUCH_MARKER = f"""
    MATCH {_MARKER} SET marker.revision = marker.revision + $step
    RETURN marker.format, marker.identity, marker.revision"""


@dataclass(frozen=True)
class State:
    """What the marker node says."""

    identity: Identity | None = None
    """None until something is loaded."""
    revision: int = 0


class Transaction:
    """Runs statements. Values go in as parameters; labels and types come from the schema."""

    def __init__(self, raw: neo4j.Transaction | neo4j.ManagedTransaction, state: State) -> None:
        self.raw = raw
        self.state = state
        self.changed = False

    def rows(self, statement: str, /, **parameters: Any) -> list[list[Any]]:
        result = self.raw.run(statement, parameters)
        rows = result.values()
        self.changed |= result.consume().counters.contains_updates
        return rows

    def table(self, statement: str, /, **parameters: Any) -> pd.DataFrame:
        result = self.raw.run(statement, parameters)
        return pd.DataFrame(result.values(), columns=list(result.keys()))

    def for_each(self, rows: list[Any], statement: str, /, **parameters: Any) -> None:
        """Run a statement for each `row`, in batches."""
        for start in range(0, len(rows), _BATCH_ROWS):
            batch = rows[start : start + _BATCH_ROWS]
            self.rows(f"UNWIND $rows AS row {statement}", rows=batch, **parameters)


def pattern(relation: Relation, edge_type: str | None = None) -> str:
    """The relation's edges as `head`, `edge` and `tail`."""
    head, tail = LABELS[relation.head], LABELS[relation.tail]
    return f"(head:{head})-[edge:{edge_type or relation.type}]->(tail:{tail})"


def sides(relation: Relation, node: Node) -> tuple[str, str]:
    """The node's variable in the relation's `pattern`, and its partner's."""
    return ("head", "tail") if node.type == relation.head else ("tail", "head")


class Database:
    def __init__(self, connection: Connection, way_out: str) -> None:
        """`way_out` is what to tell a user whose server is down or refuses the password."""
        self.connection = connection
        self._way_out = way_out
        with self._translated_errors():
            self._driver = neo4j.GraphDatabase.driver(
                connection.uri,
                auth=(connection.username, connection.password),
                connection_timeout=10,
                max_transaction_retry_time=15,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )

    def close(self) -> None:
        self._driver.close()

    def answers(self) -> bool:
        """Whether the server is up. A wrong password is an error."""
        with self._translated_errors(), suppress(ServiceUnavailable):
            self._driver.verify_connectivity()
            return True
        return False

    def state(self) -> State:
        with self._session() as session:
            return self._settled_state(session)

    def read(
        self,
        work: Callable[[Transaction], T],
        seconds: float = READ_SECONDS,
        empty_ok: bool = False,
    ) -> T:
        """Run `work` on one revision of the graph, in a transaction that is rolled back."""
        with self._session() as session, self._session(neo4j.READ_ACCESS) as reader:
            state = self._settled_state(session)
            for _ in range(_READ_ATTEMPTS):
                if state.identity is None and not empty_ok:
                    raise NotReadyError(
                        "The database is empty. Load a graph first: `mirlink load human`."
                    )
                before = state
                raw = reader.begin_transaction(timeout=seconds)
                try:
                    outcome = work(Transaction(raw, before))
                except Exception:
                    # Half of a commit can make any work fail; only a settled failure counts.
                    if (state := self._settled_state(session)) == before:
                        raise
                    continue
                finally:
                    raw.close()
                if (state := self._settled_state(session)) == before:
                    return outcome
        raise DatabaseError("The graph kept changing while it was read. Try again in a moment.")

    def write(self, work: Callable[[Transaction], T], dry_run: bool = False) -> T:
        """Run `work` as the only writer, in one transaction: all of it lands, or none."""

        def exclusively(raw: neo4j.Transaction | neo4j.ManagedTransaction) -> T:
            raw.run("MERGE (lock:Mirlink {id: 'writer'}) SET lock.held = true REMOVE lock.held")
            identity = raw.run(f"MATCH {_MARKER} RETURN marker.identity").value()[0]
            transaction = Transaction(raw, State(identity and Identity(identity)))
            outcome = work(transaction)
            if transaction.changed:
                transaction.rows(_TOUCH_MARKER, step=1)
                transaction.rows(
                    f"MATCH {_MARKER} SET marker.identity = $identity",
                    identity=transaction.state.identity and str(transaction.state.identity),
                )
            return outcome

        with self._session() as session:
            if self._settled_state(session).identity is None:
                self._initialise(session)
            if not dry_run:
                return session.execute_write(exclusively)
            raw = session.begin_transaction()
            try:
                return exclusively(raw)
            finally:
                raw.close()

    def _initialise(self, session: neo4j.Session) -> None:
        def run(statement: str) -> None:
            session.execute_write(lambda raw: raw.run(statement).consume())

        for label in ("Mirlink", *LABELS.values()):
            run(
                f"CREATE CONSTRAINT mirlink_{label.lower()}_id IF NOT EXISTS "
                f"FOR (node:{label}) REQUIRE node.id IS UNIQUE"
            )
        run(f"MERGE {_MARKER} ON CREATE SET marker.format = {FORMAT}, marker.revision = 0")

    def _settled_state(self, session: neo4j.Session) -> State:
        """The marker, read at a moment when no commit is half done."""
        raw = session.begin_transaction()
        try:
            markers = raw.run(_TOUCH_MARKER, step=0).values()
            if not markers:
                self._refuse_foreign_graph(raw)
                return State()
        finally:
            raw.close()
        version, identity, revision = markers[0]
        if version > FORMAT:
            raise DatabaseError(
                f"This graph has format {version}, from a newer mirlink. Upgrade to open it."
            )
        return State(identity and Identity(identity), revision)

    def _refuse_foreign_graph(self, raw: neo4j.Transaction) -> None:
        found = raw.run(
            f"MATCH (node:{'|'.join(LABELS.values())}) WHERE NOT EXISTS {{ {_MARKER} }} "
            "RETURN labels(node)[0] LIMIT 1"
        ).value()
        if found:
            raise DatabaseError(
                f"The database at {self.connection.uri} holds {found[0]} nodes that mirlink did "
                "not write, so mirlink leaves it alone. Point NEO4J_URI at an empty database, or "
                "unset it to use the managed one."
            )

    @contextmanager
    def _session(self, access: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        with (
            self._translated_errors(),
            self._driver.session(
                database=self.connection.database,
                default_access_mode=access,
                fetch_size=20_000,
                bookmark_manager=self._driver.execute_query_bookmark_manager,
            ) as session,
        ):
            yield session

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        server = f"Neo4j at {self.connection.uri}"
        try:
            yield
        except AuthError as error:
            raise DatabaseError(
                f"{server} refused the password of {self.connection.username!r}. {self._way_out}"
            ) from error
        except (ServiceUnavailable, SessionExpired) as error:
            raise DatabaseError(f"{server} does not answer. {self._way_out}") from error
        except ConfigurationError as error:
            raise DatabaseError(f"{server} is not a usable address: {error}") from error
        except Neo4jError as error:
            if "TransactionTimedOut" in str(error.code):
                raise InputError("The query ran out of time. Narrow it and try again.") from error
            if "MemoryPoolOutOfMemory" in str(error.code):
                raise DatabaseError(
                    f"{server} has too little memory for this, and nothing was changed. Give it a "
                    "larger heap (MIRLINK_NEO4J_HEAP=8g, after `mirlink db stop`)."
                ) from error
            raise DatabaseError(f"{server} reports: {error.message}") from error
        except DriverError as error:
            raise DatabaseError(f"{server} failed: {error} {self._way_out}") from error
