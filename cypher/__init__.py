"""The Neo4j server and every Cypher statement."""
